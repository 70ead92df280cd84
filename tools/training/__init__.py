"""Rebuilds the learned channel and the fitted fusion. See docs/model_card.md."""

import os

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when timm or transformers imports the Hugging Face client
