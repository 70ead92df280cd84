/saliency:
  ros__parameters:
    autostart: true
    channels:
    - spatial
    - learned
    - motion
    dynamics:
      birth_rate: 0.007
      center_bias: 0.0
      clock: stamps
      diffusion: 0.1
      entropy: false
      food: channels
      habituation: 0.6
      iterations: 3
      memory: movers
      motion_bias: 1.0
      noise: 0.35
      positive_feedback: 0.001
      predation: 0.025
      predator_mortality: 0.5
      prey_mortality: 0.3
      selectivity: 0.85
      selector: prey_predator
      step_size: 0.33
    feedback:
      forgetting: 0.97
      gain: -0.5
      radius: 0.2
      strength: 6.0
    focus:
      hysteresis: 0.2
      min_dwell: 0.25
      snap: true
      threshold: 0.02
    fovea:
      height: 224
      width: 224
    front_end: integral
    fusion:
      method: fitted
      smoothing: 0.1
    gaze:
      distance: 1.0
      rectified: false
    image_reliability: auto
    image_transport: raw
    inhibition:
      period: 0.3
      radius: 0.1
      recovery: 1.0
    learned:
      file: ''
      height: 0
      interval: 12
      width: 0
    maps:
      encoding: mono8
      size: working
    mask:
      file: ''
    max_rate: 0.0
    motion:
      full_speed: 3.0
      smoothing: 0.1
    pixels_per_degree: 32.0
    psychovisual:
      channel_masking: 0.02
      component_masking: 0.02
      masking_slope: 0.65
    regions:
      budget: 0.18
      count: 3
      extent: 0.15
      min_score: 0.05
      min_size: 32
      padding: 0.0
    retina:
      enabled: true
      radius: 0.4
    seed: 0
    sensor_noise: 5.0
    start_type_description_service: true
    top_down:
      file: ''
      timeout: 2.0
    use_sim_time: false
    weights:
      achromatic: 1.0
      blue_yellow: 1.0
      color: 1.0
      intensity: 1.0
      learned: 1.0
      motion: 1.0
      orientation: 1.0
      red_green: 1.0
    working_width: 320
