"""A baseline for whichever seat it is given."""

from greenlands.toolkit.agent import Agent, Observation, Reply
from greenlands.toolkit.blocks.architect import Architect
from greenlands.toolkit.blocks.builder import RuleBuilder
from greenlands.toolkit.blocks.scene import Scene


class EitherRole(Agent):
    """The architect in a seat that sees the target, and the rule builder in any other."""

    def __init__(self, corrects: bool = True) -> None:
        self._architect = Architect(corrects=corrects)
        self._builder = RuleBuilder()

    def act(self, observation: Observation[Scene]) -> Reply:
        agent = self._builder if observation.world.target is None else self._architect
        return agent.act(observation)
