"""The owner, their phrases, and the messages and questions that go to them."""
