# Courboulay & Perreira Da Silva: Table 1, with nothing added. The paper's output is ~/focus.
# As published, the focus roams, even over a blank wall. For a robot, start from default.yaml.
/**:
  ros__parameters:
    front_end: integral
    channels: [intensity, color, orientation, motion]
    retina:
      reach: 0.0  # 0.25 gives the paper's "Retina" rows
    motion:
      camera: affine
      smoothing: 0.0
    fusion:  # only for ~/saliency and the scores: the paper fuses nothing
      method: sum
      smoothing: 0.0
    dynamics:
      selector: prey_per_channel
      clock: frames
      memory: camera
      entropy: true
      noise: 0.5  # a
      birth_rate: 0.007  # b
      center_bias: 0.1  # g
      positive_feedback: 0.001  # w
      prey_mortality: 0.3  # m_C
      predator_mortality: 0.5  # m_I
      predation: 0.025  # s
      diffusion: 0.25  # f
      step_size: 0.33
      iterations: 3
    focus:
      hysteresis: 0.0
      threshold: 0.0
      min_dwell: 0.0
      snap: false
    feedback:
      strength: 1.0
      radius: 0.9  # eq. 8: nine levels, each a tenth of the longer side
      forgetting: 0.95
