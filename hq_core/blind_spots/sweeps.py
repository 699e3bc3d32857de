from hq_core.blind_spots.walks import WALK, start_walks, walk_lost

SWEEPS = [start_walks]
RECOVERIES = {WALK: walk_lost}
