from hq_core.board.showing import tap_board
from hq_core.board.view import BOARD

TAPS = {BOARD: tap_board}
