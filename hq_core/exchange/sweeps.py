from hq_core.exchange.schedule import BACKUP, backup_lost, start_backup

SWEEPS = [start_backup]
RECOVERIES = {BACKUP: backup_lost}
