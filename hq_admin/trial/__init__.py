"""`hq trial`: a surface's past commits, done again by the team in an HQ of their own."""
