"""The network, which says where people would look, and where objects are. docs/model_card.md describes it."""
