"""The one table of the explorer's thresholds, weights and budgets.

The dispositions scale a few. Trust divides RISK and IDLE_RISK. Alertness multiplies each surprise.
Curiosity multiplies NOVELTY and the actions spent away from goals.
"""

# --- Playing and reporting ---

# The share of the way to its limit that a disposition moves at each step, if it may.
ADAPTATION_RATE = 0.02
# The planner's table stays short, since it is sent again whenever it changes, and no one key or
# click may fill it.
TABLE_LINES, LINES_A_CAUSE = 12, 2
# More entries than this from one play would crowd the planner's own out of its messages.
JOURNAL_ENTRIES = 40
# Choosing costs about as much as the engine does. So a longer run is resumed by learning from its
# steps alone, and may then play on differently from one that was never interrupted.
CHOICES_REMADE = 500
# After this many vetoes on one board, every click there is taken to be barred.
MAX_VETOES = 64
# A hypothesis is sound once it has held this many times, and as many again for each miss.
SOUND = 3
# An effect is put down to an action once it has begun this often just as that action did. Once is
# enough for an arrow key's usual way.
ONSETS = 2
# A win is evidence enough for a goal that it met this fully.
MET = 0.9
# Of the kinds of thing never clicked, those that the table names.
MAX_UNTRIED = 6

# --- The search over whole boards ---

# Surprise is 1 where a cell takes a colour for the first time, and this for any other new sight.
SMALL_SURPRISE = 0.4
# A route is sought among this many boards, which takes about a second.
ROUTE_BOARDS = 1_500
# Worth is measured in surprises. A board that is forecast but unvisited might still be the goal,
# so it counts for this much, halved once the same sort of step has been taken BORED times.
VISIT = 0.25
BORED = 30
# A situation that has never been met is worth 1 + UNFAMILIAR times its chance of surprise.
UNFAMILIAR = 2.0
# The share of the prior that returns in a new situation, so that nothing is ever banned.
HOPE = 0.3
# What has killed is tried again only when little else is left.
DEADLY = 0.02
# Counts are kept up to 2 ** TIERS visits, and each doubling leaves this share of the novelty.
TIERS = 9
NOVELTY_FADE = 0.6
# What a colour's whole layout being new adds, beside one cell of it being new.
LAYOUT_WEIGHT = 0.1
# The novelty of the opening board, where nothing differs.
LEAST_NOVELTY = 0.05
# Values are logarithms. These weigh a board's novelty, and a route that may not hold.
NOVELTY = 1.7
RISK = 4.0
IDLE_RISK = 1.6
# ACTION5 often submits an answer, so it is favoured on the best board yet.
SUBMIT = 2.5
PROGRESS = 0.9
# Few candidates add more than this to the promise of their board.
LEAP = 3.0
# Routes are tried in order of length, with the whole way to a goal reckoned at this many steps.
HEADING = 15
# A forecast that is sure to fail is reckoned at this many steps.
DOUBT = 4
# A longer route to a board is kept if it leaves this many more actions on the timer.
SPARE = 10
# Each action earns effort. Early actions decide the score, so a level starts with a full bank.
# Imagining is paid in candidates, a share of the bank at a time.
IMAGINING, IMAGINING_BANK = 6, 4_000
IMAGINING_SHARE = 0.3
# Reach is paid in boards and candidates looked at. In debt, a search stays near.
REACH, REACH_BANK = 50, 10_000
NEAR_REACH, FAR_REACH = 60, 3_000
# Boards are imagined further if they promise to come within this much of the best candidate so far:
# the first figure with an empty bank, the second with a full one.
MARGINS = 0.5, 12.5
# The chance that a first click shows something: on a piece, and on a floor or a speck.
PIECE_PRIOR = 0.4
SCENERY_PRIOR = 0.15
SPECK_CELLS = 2
# A board offers only a sample of its clicks at a time, which bounds the cost of weighing them.
MAX_CLICKS = 16
MAX_TWINS = 10
MAX_SWITCHES = 8
# A click that is less likely than this to do anything takes the room of several others.
UNLIKELY = 0.2
UNLIKELY_ROOM = 4
# The prior chance of surprise: from a key; from a step into untested colours; from a forecast that
# is doubted or trusted; and from walking into a wall.
KEY_PRIOR = 0.7
UNTESTED_PRIOR = 1.0
DOUBTED_PRIOR = 0.4
TRUSTED_PRIOR = 0.1
WALL_PRIOR = 0.01
# Forecasts that hold less often than this are not planned through.
BELIEVED = 0.5
# A colour on fewer cells than this is a switch or an enemy rather than a wall or a floor.
RARE_CELLS = 50
# A colour on more cells than this is a floor or a wall, whose amount says nothing of a mode.
SCARCE_CELLS = 400
# These bound memory: imagined boards are forgotten first, and then the whole graph.
MAX_IMAGINED = 6_000
MAX_SEEN = 5_000

# --- Its rules of motion and repainting ---

# More copies of a look than this are a texture, and nobody steers a texture.
MAX_COPIES = 12
# Enough for a few pieces in four facings each. Every look is searched for on every board.
MAX_LOOKS = 16
# Sizes within this ratio are one build: a quarter of a body may be hidden.
LIKE_SIZE = 0.75
# More bodies than this in one step are scenery that was redrawn.
MAX_BODIES = 6
# For each control. The one borne out longest ago makes room.
MAX_SHIFTS = 6
# Obedience is an average over about ten steps.
OBEDIENCE_RATE = 0.1
# So many steps to the contrary change the verdict on whether a body moves by itself.
MAX_WILL = 3
# For each cause: enough for a switch that cycles through several states.
MAX_REPAINTS = 8
# Recent steps count most, since what a control moves can change with a selection. From this
# start, one miss makes a guess untrusted, and two drop it.
FIRST_WEIGHT = 0.7
RECENCY = 0.4
TRUSTED = 0.5
DROPPED = 0.3

# --- Its goals ---

# A first attempt ends after this many actions without progress. Later ones last longer.
PATIENCE = 8
# A goal explains a win if the winning board is nearer to it than nearly all of the latest were.
BOARDS_COMPARED = 200
NEARER_SHARE = 0.05
# It must also be this near. Being near to some rare thing is too easy, so that must be a hit.
NEAR, HIT = 0.8, 0.2
# Weights after a win: for the same goal again, for the same relation between other colours, and
# for anything else.
PROVEN_WEIGHT, KINDRED_SHARE, OTHER_SHARE = 8.0, 3.0, 0.3
# A goal that came this near and didn't win is all but refuted.
REACHED, REFUTED_SHARE = 0.02, 0.2
# One piece that strays far shouldn't drown out the progress of the others.
MAX_GAP = 2.0
# On the log scale of a candidate's worth: reaching the goal outweighs any curiosity, and the square
# root makes the last steps count most.
PULL = 12.0
# What a board as near as any so far gains, so that small improvements are built on.
RECORD = 0.7
# Actions spent at one distance fill that hollow up: by 4 after 100, so a dead end is left.
WEARINESS = 0.4
DISTANCES = 40
# In cells of one colour: more than the first makes no target, and more than the second is scenery.
TARGET_CELLS = 200
SCENERY_CELLS = 600
# More clusters of one colour than this are a texture, and a longer one is a border.
MAX_CLUSTERS, MAX_SPAN = 12, 47
# Specks of up to this many cells come and go as things turn or overlap.
SPECK = 3
# First weights. A shared colour has 1, and a shared outline says more, unless it is a block's.
SHAPE_WEIGHT, TURNED_SHARE = 3.0, 0.3
RARE_WEIGHT = 0.2

# --- Its routines ---

# The actions that routines earn for each one of the search's: on a plain board, for their first
# HOPEFUL actions of a level, and otherwise. They play once they have earned a SPELL.
ROUTINE_SHARE, LEAST_SHARE = 1.5, 0.1
HOPEFUL, SPELL = 400, 60
# A board is plain if its tiles are this wide, or it has no more than this many patches.
PLAIN_PITCH, PLAIN_PATCHES = 4, 10
# The routine that won the last level opens the next, with this many tries.
RETRIES = 3
# Random play is every so many routines, from the fourth, and lasts this many actions.
DABBLE_TURNS, DABBLES = 6, 100
# The next routine is the first of this many draws that has been tried least.
DRAWS = 12
# A routine goes round twice, as the last chore may have opened the way for the first.
LAPS = 2
MAX_ROUTINE = 200
# The presses of ACTION5 for one that has to be held down.
HOLD = 8
# A colour in more places than the first is floor or wall, and than the second is no path's end.
MAX_PLACES, MAX_ENDS = 24, 2
# A place is given up after this many ways there have gone astray.
MAX_MISSTEPS = 8
# What a step onto each costs a walk, in steps on the floor. A wall may be a door.
THING_COST, WALL_COST, DEADLY_COST = 3, 20, 100
# Few games have under eight tiles a side. This share of a board's edges lies between its tiles.
MAX_PITCH, ALIGNED = 8, 0.9
# Status is drawn within this many cells of the border.
RIM = 3
