# Le Meur, Le Callet & Barba (2007). The paper's output is ~/saliency.
# For its spatial-only model use channels: [spatial]; for the temporal-only one, channels: [motion].
/**:
  ros__parameters:
    front_end: psychovisual
    channels: [spatial, motion]
    working_width: 320
    pixels_per_degree: 32.0
    motion:
      camera: affine
      full_speed: 80.0  # the limit of smooth pursuit
      smoothing: 0.0
    fusion:
      method: coherent
      smoothing: 0.0
    dynamics:
      selector: winner_takes_all  # the paper has no focus; this is the selector of the architecture it follows
