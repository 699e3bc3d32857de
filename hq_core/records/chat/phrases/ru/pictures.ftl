picture-attached = { $task } · { $name }
picture-before = { $task } до · { $name }
picture-after = { $task } после · { $name }
picture-unchanged = { $task } без изменений · { $name }
waits-preview = HQ готовит предпросмотр
