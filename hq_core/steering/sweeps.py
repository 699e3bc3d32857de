from hq_core.steering.governor import end_due_windows, forgive_downtime, govern

SWEEPS = [end_due_windows, govern]
AFTER_DOWNTIME = [forgive_downtime]
