"""The pure core: task format, events, rules, replay, scores, codes and socket messages."""
