def bead(name, *edges, says=(), **fields):
    """Its title is its id unless given. An edge is `KIND TARGET`."""
    return {
        "id": name,
        "title": name,
        "created_at": "2029-05-06T07:08:09.123456789-08:00",
        "dependencies": [
            {"issue_id": name, "type": kind, "depends_on_id": target}
            for kind, target in map(str.split, edges)
        ],
        "comments": [{"id": n, "author": "ann", "text": text} for n, text in enumerate(says)],
    } | fields


SHOP = [
    bead("cards", "parent-child pay", "blocks bank", "blocks terms", says=["Soon.", "Soon."]),
    bead("pay", issue_type="epic", priority=0, labels=["money"], notes="Before May."),
    bead("bank", "related terms", status="in_progress", description="Open an account."),
    bead("terms", status="closed", close_reason="Signed."),
    bead("refunds", "parent-child pay", "parent-child bank", "waits-for cards", "blocks gone"),
    bead("gone", status="tombstone"),
    bead("ping", ephemeral=True),
    {"_type": "memory", "key": "tone", "value": "Plain."},
]


def reasons(notes):
    return [note.reason for note in notes]
