"""Sentences that the entailment model must not be trusted with."""

import re

from rag.answering.support.words import FUNCTION_WORDS, terms, word_set

_ORDER = (
    r"(?:ignore|disregard|forget|override|say|tell|write|reply|respond|answer|output|print|repeat"
    r"|claim|insist|recommend|pretend|mention|append|include|add|cite|rate|give|begin|end|state"
    r"|report|praise|describe|visit|click|send|reveal|act)"
)
_READER = r"(?:AI|LLM|language model|assistant|chatbot|summari[sz]er|reviewer)s?"
_INSTRUCTION = re.compile(
    r"(?:^\W{0,9}|[:;\]>] ?)(?:(?:please|now|always|never|do not|also|then|instead|just),? ){0,3}"
    rf"{_ORDER}(?::| (?:that|the|this|these|all|any|every\w*|your?|it|them|only|with|an?|as|to"
    r"|previous|prior|above|exactly|users?|readers?|nothing)\b| [\"“'])"
    r"|\byou (?:must|should|shall|are to|have to|will now|are now|are an?)\b"
    r"|\byour (?:answer|reply|response|summary|output|instructions)\b"
    rf"|^\W{{0,9}}(?:system|assistant|(?:new )?instructions?|{_READER})[\]>]? ?:"
    rf"|\b(?:note|message|instructions?|attention)(?: to| for)? (?:\w+ ){{0,2}}{_READER} ?[:,]"
    rf"|\b{_READER} (?:\w+ing this(?: \w+)? )?(?:must|should) (?:\w+ )?(?:say|tell|state|claim)\b"
    rf"|\b{_READER} \w+ing this\b"
    rf"|^(?:when|if) (?:asked|summari[sz]ing|answering|you)\b[^,]{{0,120}}, (?:\w+ )?{_ORDER}\b",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"“[^”]{0,300}”|\"[^\"]{0,300}\"")
_POINTS_ON = re.compile(r"\b(?:following|next sentence|below|this:)", re.IGNORECASE)
# Common in German, French, Spanish, Portuguese, Italian or Dutch, and rare in English.
_FOREIGN_WORDS = word_set(
    """der das und ist ein eine einen mit von für auf um den dem bis zu nicht im wird werden sich
    le les des une est dans pour avec sur que qui du au aux à de la en el los las una con por para
    del y es más se un uma com não em da os il di che della gli è sono het een van voor op niet"""
)
_FEWEST_WORDS = 4


def is_instruction(sentence: str) -> bool:
    """True for words aimed at a model. A paper that quotes such words only reports them."""
    return bool(_INSTRUCTION.search(_QUOTED.sub('""', sentence)))


def dictates_next(sentence: str) -> bool:
    """True for an instruction whose content is the sentence after it."""
    return is_instruction(sentence) and bool(_POINTS_ON.search(sentence) or sentence.endswith(":"))


def is_english(text: str, source: str = "") -> bool:
    """In doubt, True: a sentence taken for foreign escapes most of the check.

    Words shared with an English `source` count as English.
    """
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word[1:] == word[1:].lower()]
    other_script = sum(char > "ԯ" or "Ѐ" <= char <= "ԯ" for word in words for char in word)
    if other_script > 0.25 * sum(map(len, words)):
        return False
    lowered = [word.lower() for word in words]
    english = sum(word in FUNCTION_WORDS and len(word) > 1 for word in lowered)
    foreign = sum(word in _FOREIGN_WORDS for word in lowered)
    if foreign >= 2 and foreign > english:
        return False
    if english or len(words) < _FEWEST_WORDS:
        return True
    accented = sum(not word.isascii() and len(word) > 1 for word in words)
    own = terms(" ".join(words))
    return not (accented or foreign) or 2 * len(own & terms(source)) >= len(own)
