from hq_core.tasks.late_blockers import hold_blocked_work

STEPS = [hold_blocked_work]
