picture-attached = { $task } · { $name }
picture-before = { $task } before · { $name }
picture-after = { $task } after · { $name }
picture-unchanged = { $task } unchanged · { $name }
waits-preview = HQ is running the preview
