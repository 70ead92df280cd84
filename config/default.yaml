# Every parameter at its default. Written by `make reference`.
/**:
  ros__parameters:
    front_end: integral  # What makes the spatial channels: box contrasts, or Le Meur's model of the eye: one of integral, psychovisual
    channels: [spatial, learned, motion, novelty]  # The channels in use; spatial stands for the front end's three: a list of spatial, intensity, color, orientation, achromatic, red_green, blue_yellow, learned, motion, novelty
    working_width: 320  # Width that a 4:3 frame is shrunk to; other shapes get the same area: 128 to 1280 px
    pixels_per_degree: 32.0  # Working pixels in a degree of visual angle: 8 to 64
    seed: 0  # Seed of the noise in the prey's growth: 0 to 2147483647
    weights:
      intensity: 1.0  # Weight of intensity: 0 to 1
      color: 1.0  # Weight of color: 0 to 1
      orientation: 1.0  # Weight of orientation: 0 to 1
      achromatic: 1.0  # Weight of achromatic: 0 to 1
      red_green: 1.0  # Weight of red_green: 0 to 1
      blue_yellow: 1.0  # Weight of blue_yellow: 0 to 1
      learned: 1.0  # Weight of learned: 0 to 1
      motion: 1.0  # Weight of motion: 0 to 1
      novelty: 1.0  # Weight of novelty: 0 to 1
    retina:
      reach: 0.0  # See fine detail only this near the focus, as a share of the longer side; 0 sees it everywhere: 0 to 1
    psychovisual:
      masking_slope: 0.65  # How strongly a band of brightness masks itself (s): 0 to 1
      channel_masking: 0.02  # Masking by the component's other bands: 0 to 10
      component_masking: 0.02  # Masking by the other colour components: 0 to 10
    learned:
      file: ""  # Your own ONNX network for the gaze map: a path, or empty
      width: 0  # Its input width, if it takes one size; 0 follows the frame: 0 to 2048
      height: 0  # Its input height; set both or neither: 0 to 2048
      interval: 12  # Most frames from one run of the network to the next, while anything changes: 1 to 30
    motion:
      camera: parallax  # What the camera's own motion may explain: a scene with depth, or a flat one as in Le Meur's paper: one of parallax, affine
      full_speed: 3.0  # Speed against the scene at which the channel reaches 1: 0.1 to 80 °/s
      smoothing: 0.1  # Time constant of the channel: 0 to 5 s
    novelty:
      fade: 30.0  # Time after which a change has become part of the scene: 1 to 3600 s
    fusion:
      method: fitted  # Our own, or one of the four in Le Meur's paper: one of fitted, coherent, sum, global, local
      smoothing: 0.05  # Time constant of the saliency map: 0 to 5 s
    regions:
      count: 3  # Most boxes in a frame: 0 to 32
      min_score: 0.05  # Least score of a box, other than the focus's: 0 to 1
      max_area: 0.0  # Most that the boxes' areas may add up to, as a share of the frame; 0 is no cap: 0 to 32
      padding: 0.0  # Margin on each side, as a share of the box's size: 0 to 2
      min_size: 8  # Least width and height, in source pixels: 1 to 8192 px
    top_down:
      file: ""  # An image to use as a top-down map that is fixed to the camera and never expires: a path, or empty
      timeout: 2.0  # Life of a top-down map that was sent, by frame stamps: 0.01 to 86400 s
    mask:
      file: ""  # An image whose black pixels have no say in anything; it adds to ~/mask: a path, or empty
    ignore:
      timeout: 30.0  # How long each object is ignored, by frame stamps: 0.01 to 86400 s
    search:
      file: ""  # An image of the thing to look for; ~/search replaces it: a path, or empty
    feedback:
      gain: 0.0  # -1 explores what has not been visited, and +1 stays on the target: -1 to 1
      strength: 6.0  # Power of the feedback map R; the paper has 1: 0.1 to 8
      radius: 0.2  # Radius of a visit, as a share of the longer side; it also covers its object: 0.02 to 2
      forgetting: 0.97  # Share of the visited map that is kept after 1/30 s: 0 to 1
    focus:
      threshold: 0.02  # Least value of some channel that can hold the focus: 0 to 1
      hysteresis: 0.2  # Share by which a rival's interest must exceed the focus's: 0 to 10
      min_dwell: 0.25  # Least time on a target, as long as it stays in sight: 0 to 60 s
      snap: true  # Keep the focus on its target's saliency peak: true or false
    dynamics:
      selector: prey_predator  # Predators whose prey feed on objects; or on one channel each, as in the paper; or winner-takes-all: one of prey_predator, prey_per_channel, winner_takes_all
      selectivity: 0.85  # Power of saliency as food; higher keeps to the best places: 0.05 to 4
      habituation: 0.6  # Share of its food that a place loses when just visited: 0 to 0.95
      clock: stamps  # Advance by 30 steps for each second of stamps, or by one step a frame: one of stamps, frames
      memory: movers  # What visits and top-down maps stay on: the scene and whatever moves in it, the scene alone, or the pixels: one of movers, scene, camera
      center_bias: 0.0  # Preference for the centre of the image (g): 0 to 1
      entropy: false  # Slow the growth of prey whose channel is cluttered (e): true or false
      noise: 0.35  # Share of noise in the prey's growth (a): 0 to 1
      birth_rate: 0.007  # Prey's birth rate (b): 0 to 0.1
      prey_mortality: 0.3  # Prey's death rate (m_C): 0 to 3
      predator_mortality: 0.5  # Predators' death rate (m_I): 0 to 3
      predation: 0.025  # Predation rate (s): 0 to 1
      diffusion: 0.1  # Spread of both populations (f): 0 to 1
      positive_feedback: 0.001  # Extra growth of large populations (w): 0 to 0.1
      step_size: 0.33  # Size of an Euler iteration: 0.01 to 1
      iterations: 3  # Euler iterations in a step: 1 to 10
    inhibition:
      period: 0.3  # Time before the winner is inhibited: 0.01 to 10 s
      radius: 0.1  # Inhibited radius, as a share of the longer side: 0.01 to 1
      recovery: 1.0  # Time constant of recovery: 0.01 to 60 s
    max_rate: 0.0  # Most frames to process, by their stamps; 0 is no cap: 0 to 1000 Hz
    autostart: true  # The node configures and activates itself: true or false
    image_transport: raw  # Subscribe to image or image/compressed: one of raw, compressed
    image_reliability: auto  # QoS of the camera subscription; auto is reliable when every publisher is: one of auto, reliable, best_effort
    fovea:
      width: 224  # Width of the crop, or the frame's if that is less: 1 to 8192 px
      height: 224  # Height of the crop, or the frame's if that is less: 1 to 8192 px
    gaze:
      distance: 1.0  # Distance of the gaze point from the camera: 0.01 to 1000 m
      rectified: false  # The image is rectified already, so use P and not K and D: true or false
    maps:
      encoding: mono8  # Encoding of the published maps: one of mono8, 32FC1
      size: working  # Size of the published maps: one of working, source
