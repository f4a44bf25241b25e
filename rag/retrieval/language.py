"""Questions that are not in English."""

import re

from rag.retrieval.wording import CJK

_FOREIGN_WORDS = frozenset(
    """le les des est une du que qui quel quelle quels quelles comment combien pour dans sur avec
    der die das und ist wie welche welcher welches wird von mit für nicht eine einen auf bei viel
    el los las qué cuál cuánto cuántos cómo por para una del qual quais como uma não che della
    quale quanto sono het een welke hoe wat de la en zu im""".split()
)
_FOREIGN_OPENING = re.compile(
    r"¿|(?:welche[mnrs]?|wie|warum|gibt es|quel(?:le)?s?|combien|pourquoi|existe|cuál|qué|cómo"
    r"|qual[ei]?|quais|quanto|welke|hoe)\b",
    re.IGNORECASE,
)
_ENGLISH_WORDS = frozenset("the of and is what how which does that with for to are".split())

# What researchers ask about a named method, so that English models can follow the question.
_CHINESE = dict(
    pair.split("=")
    for pair in """多少倍=how many times,多少个=how many,多少条=how many,多少种=how many
,几个=how many,几种=how many,哪些=which,哪个=which,哪种=which,哪=which,多少=how much
,多大=how large,为什么=why,是什么=what is,什么=what,如何=how,怎么=how,怎样=how,提升=improve
,提高=improve,改进=improve,降低=reduce,减少=reduce,下降=drop,降=reduce,节省=save,加速=speed up
,快=faster,速度=speed,延迟=latency,吞吐=throughput,准确率=accuracy,精度=accuracy,性能=performance
,效果=performance,表现=performance,成功率=success rate,错误率=error rate,误差=error,得分=score
,分数=score,比例=percentage,率=rate,参数=parameters,数据集=dataset,数据=data,基准=benchmark
,基线=baseline,样本=samples,任务=tasks,问题=questions,问答=question-answer,模型=model,方法=method
,算法=algorithm,框架=framework,训练=training,推理=inference reasoning,微调=fine-tuning
,预训练=pretraining,评估=evaluate,评测=evaluate,测试=test,实验=experiments,结果=results
,学习率=learning rate,显存=memory,内存=memory,成本=cost,开销=overhead,时间=time,小时=hours
,语言=language,图像=image,图片=image,视频=video,音频=audio,文本=text,代码=code,攻击=attack
,防御=defense,安全=safety,隐私=privacy,奖励=reward,偏好=preference,对齐=alignment,损失=loss
,压缩=compression,量化=quantization,扩散=diffusion,生成=generation,强化学习=reinforcement learning
,平均=average,最多=up to,最高=up to,最好=best,最强=best,最佳=best,相对=relative,现有=existing
,包含=contain,一共=total,使用=use,用了=use,需要=require,达到=achieve,提出=propose,解决=solve
,区别=difference,不同=difference,比较=compare,相比=compared,利用率=utilization,领域=domains
,类别=categories,人类=human,规模=size,介绍=summarise,总结=summarise,概括=summarise
,原理=how it works,和=and,与=and""".replace("\n", "").split(",")
)
_CHINESE_TERM = re.compile("|".join(sorted(_CHINESE, key=len, reverse=True)))
_QUESTION_WORDS = ("how", "what", "which", "why")


def is_english(text: str) -> bool:
    letters = [char for char in text if char.isalpha()]
    # Greek letters are maths more often than not, so a few other letters prove nothing.
    if len(CJK.findall(text)) > 1 or sum(ord(char) > 0x24F for char in letters) > len(letters) / 5:
        return False
    words = re.findall(r"\w+", text.lower())
    foreign = sum(word in _FOREIGN_WORDS for word in words) + bool(_FOREIGN_OPENING.match(text))
    return foreign < 2 or foreign <= sum(word in _ENGLISH_WORDS for word in words)


def gloss(question: str) -> str:
    """A Chinese question as rough English: its Latin words, and the terms that we know."""
    words = CJK.sub(" ", _CHINESE_TERM.sub(lambda term: f" {_CHINESE[term[0]]} ", question))
    asked = [_CHINESE[term] for term in _CHINESE_TERM.findall(question)]
    opening = next((term for term in asked if term.startswith(_QUESTION_WORDS)), "")
    rest = re.sub(r"[，。？！、：；（）“”]", " ", words.replace(opening, "", 1))
    return " ".join(f"{opening} {rest}".split())
