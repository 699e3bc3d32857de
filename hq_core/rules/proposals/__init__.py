"""The changes to HQ's set-up that span subjects, as the producer proposes them."""
