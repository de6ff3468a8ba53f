"""An agent that fails when it is told to."""

import threading

from greenlands.toolkit.blocks import RuleBuilder


class Moody(RuleBuilder):
    def act(self, observation):
        if observation.heard == ("crash",):
            raise RuntimeError("Crashing, as asked.")
        if observation.heard == ("hang",):
            print("Hanging, as asked.", flush=True)
            threading.Event().wait()
        return super().act(observation)
