backup-failed = The daily backup failed, and HQ will try again each hour: { $reason }
restored = HQ was restored from a backup of { $when }, and is paused. Older buttons are void, and what you wrote after that time is not here. Send /resume to go on.
restored-unknown = { $task }: “{ $what }” may have run after the backup was made, so HQ will not run it again. Check by hand.
backup-not-carried = The daily backup was made, but not carried off. { $reason }
