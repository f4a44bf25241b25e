"""Greetings, and questions about citewell itself. These cite nothing."""

import re

from rag.answer import Answer

_ABOUT = (
    "I answer questions from the {papers:,} abstracts in this library, and tie each sentence to "
    "the words that support it. Ask about a method by name, describe a paper that you are looking "
    "for, or compare two. If the abstracts do not say, I tell you."
)
_GREETING = (
    r"(?:hi+|hello|hey|hiya|howdy|greetings|yo|good (?:morning|afternoon|evening)|你好|您好)"
)
_REPLIES = {
    rf"{_GREETING}(?: there| citewell| everyone)?(?: how are you)?|how are you(?: doing| today)?": (
        f"Hello. {_ABOUT}"
    ),
    r"(?:(?:ok|okay|great|cool|nice|perfect) )?(?:thanks?(?: you)?|thx|cheers|谢谢)"
    r"(?: a lot| so much| very much)?(?: that helps| that was helpful)?": "You are welcome.",
    r"ok|okay|great|cool|nice|got it|(?:good ?)?bye|see you|再见": "Ask whenever you like.",
    rf"(?:{_GREETING} )?(?:help|who are you|what are you|what(?: is| s|s) (?:citewell|this)"
    r"|what (?:can|do) you do|what can i ask(?: you)?|how do (?:you work|i use (?:this|you))"
    r"|how does citewell work|can you help(?: me)?|你是谁|你能做什么)": _ABOUT,
}


def small_talk(question: str, papers: int) -> Answer | None:
    words = " ".join(re.findall(r"\w+", question.lower()))
    for pattern, reply in _REPLIES.items():
        if re.fullmatch(pattern, words):
            return Answer(question=question, status="chat", message=reply.format(papers=papers))
    return None
