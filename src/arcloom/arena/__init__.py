"""Where games are played: their types, the REST client, local games and recordings."""
