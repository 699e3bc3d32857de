menu-board = What is left to do
board-plain-empty = Nothing is open.
door-failed = HQ could not handle that ({ $cause }). It is stored, and the log has the details.
