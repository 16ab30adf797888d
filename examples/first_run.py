"""Play a bundled game, and read the result. With no model, the explorer plays."""

from arcloom import play

# To let a model play, add model="openai:NAME".
result = play("keys", max_actions=500)

game = result.games[0]
print(f"{game.game_id}: {game.status}, {game.levels_completed} of {game.win_levels} levels")
print(f"Actions on each level: {game.level_actions}. Score: {game.score:.1f}")
print(f"Look closer with `arcloom runs show {result.run}` or `arcloom ui`.")
