"""Whether an abstract supports a sentence: the parts that code can check, and the premises."""
