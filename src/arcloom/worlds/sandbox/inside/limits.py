"""What one message from the kernel may hold. It minds these; the harness enforces them."""

MAX_ACTIONS = 200
MAX_PICTURES = 4
MAX_PICTURE_SIDE = 256
MAX_TEXT = 2_000
MAX_SOURCE = 100_000
