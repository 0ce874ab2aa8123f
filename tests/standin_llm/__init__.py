"""A loopback stand-in for the three model APIs, in the shapes that their makers document."""

from tests.standin_llm.server import Model, Raw, Stop, Trickle, answer, conflict

__all__ = ["Model", "Raw", "Stop", "Trickle", "answer", "conflict"]
