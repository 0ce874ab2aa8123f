"""Judgement: two trees in, findings out. Nothing here touches GitHub or git."""
