from agents.admin import registration

__all__ = ["registration"]
