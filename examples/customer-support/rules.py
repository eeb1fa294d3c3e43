"""What the agents answer when they have no model: keyword rules, by the id of the skill."""

from collections.abc import Callable

ISSUES = {
    "delayed_delivery": ("late", "delay", "not arrived", "never arrived", "waiting"),
    "damaged_item": ("broken", "damaged", "defective"),
    "billing": ("charged", "invoice", "refund"),
}
APOLOGIES = {
    "delayed_delivery": ("We are sorry that your order is late.", "Sentimos que su pedido se haya retrasado."),
    "damaged_item": ("We are sorry that your item is damaged.", "Sentimos que su artículo esté dañado."),
    "billing": ("We are sorry about the problem with your bill.", "Sentimos el problema con su factura."),
    "other": ("Thank you for writing to us.", "Gracias por escribirnos."),
}
PROMISE = ("We will get back to you today.", "Le responderemos hoy mismo.")


def mentions(text: str, *words: str) -> bool:
    return any(word in text.lower() for word in words)


def issue_in(text: str) -> str:
    return next((issue for issue, words in ISSUES.items() if mentions(text, *words)), "other")


def sentiment(text: str) -> dict[str, str]:
    if mentions(text, "unacceptable", "furious", "terrible", "worst"):
        return {"sentiment": "very_negative", "urgency": "critical"}
    if issue_in(text) != "other":
        return {"sentiment": "negative", "urgency": "high"}
    return {"sentiment": "positive" if mentions(text, "thank", "great") else "neutral", "urgency": "low"}


def analysis(text: str) -> dict[str, str]:
    priority = "P1" if mentions(text, "critical") else "P3" if issue_in(text) == "other" else "P2"
    return {"priority": priority, "issue_type": issue_in(text)}


def response(text: str) -> dict[str, str]:
    return {"response": f"{APOLOGIES[issue_in(text)][0]} {PROMISE[0]}"}


def translation(text: str) -> dict[str, str]:
    """It knows only the sentences of `response`, and leaves the rest as it is."""
    for english, spanish in [*APOLOGIES.values(), PROMISE]:
        text = text.replace(english, spanish)
    return {"translated": text}


RULES: dict[str, Callable[[str], dict[str, str]]] = {
    "sentiment-analysis": sentiment,
    "issue-analysis": analysis,
    "response-generation": response,
    "translation": translation,
}
