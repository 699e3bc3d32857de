proof-new-fail-without = a test fails without it
proof-new-do-not-load = no proof: its tests do not compile or import without it
proof-new-mend-base = it mends a check that fails on the base
proof-new-pass-without = no proof: its tests also pass without it
proof-new-share-a-file = no proof: tests share a file with the code
proof-new-untried = no proof: its tests could not be tried on the base
proof-old-fail = ⚠ passes only because it changes { $files }
proof-old-untried = ⚠ changes { $files }, and HQ could not try it without that
proof-old-pass = it changes { $files }, and passes with the old version too
proof-more-files = { $files } and { $count } more

details-proof = Proof:
details-note = Note:
details-reason = Why it was accepted:
details-returned = Why it was not accepted:
details-try = To try it yourself: hq branch { $task }

take-offer = { $task }: if the work is good enough for you, you can take it.
take-as-is = Take it as it is
take-and-waive = Take it, waiving the failing check
taken-as-is = taken as it is
