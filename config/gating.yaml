# For a detector that runs on ~/regions or ~/fovea/image. See docs/gating.md.
/**:
  ros__parameters:
    max_rate: 15.0
    focus:
      min_dwell: 0.5  # several looks at one target
    regions:
      count: 3
      min_score: 0.2  # spend nothing on what is hardly an object
      padding: 0.04  # boxes are tight, and a detector needs some context
      min_size: 64
    fovea:
      width: 320
      height: 320
