backup-failed = The daily backup failed, and HQ will try again each hour: { $reason }
restored = HQ was restored from a backup of { $when }, and is paused. Older buttons are void, and what you wrote after that time is not here. Send /resume to go on.
backup-not-carried = The daily backup was made, but not carried off. { $reason }
