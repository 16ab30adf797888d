
ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
WALL, ROTATOR, DOOR, PLAYER = 4, 15, 9, 12


def tile(grid, column, row):
    return grid[4 + 8 * row : 12 + 8 * row, 4 + 8 * column : 12 + 8 * column]


def shape(cells):
    return tuple(map(tuple, cells[1:7:2, 1:7:2] == 0))


def start(board, level):
    global scenery
    scenery = board
    x, y = find(board, PLAYER)[0]
    column, row = (x - 4) // 8, (y - 4) // 8
    key = shape(tile(board, column, row))
    tile(scenery, column, row)[:] = 3
    scenery[scenery == 11] = scenery[scenery == 5] = scenery[60:] = -1
    return column, row, key


def step(state, action):
    column, row, key = state
    column, row = column + ARROWS[action][0], row + ARROWS[action][1]
    if not (0 <= column < 7 and 0 <= row < 7):
        return state
    ahead = tile(scenery, column, row)
    if ahead[0, 0] == DOOR:
        return WIN if shape(ahead) == key else state
    if ahead[0, 0] == WALL:
        return state
    if ROTATOR in ahead:
        key = tuple(zip(*key[::-1]))
    return column, row, key


def render(state):
    column, row, key = state
    drawn = scenery.copy()
    player = tile(drawn, column, row)
    player[:] = PLAYER
    player[1:7, 1:7][np.kron(key, np.ones((2, 2))) > 0] = 0
    return drawn
