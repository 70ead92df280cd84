"""OpenCV's own models, from its contrib build. Each function makes a fresh one, which takes a frame."""

import cv2


def _grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def reference():
    """The cheapest pair of spatial saliency and optical flow."""
    saliency = cv2.saliency.StaticSaliencySpectralResidual_create()
    flow, last = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST), []

    def step(frame, *_):
        last[:] = [*last[-1:], _grey(frame)]
        return saliency.computeSaliency(last[-1])[1], flow.calc(last[0], last[-1], None)

    return step


def spectral_residual():
    model = cv2.saliency.StaticSaliencySpectralResidual_create()
    return lambda frame, *_: model.computeSaliency(_grey(frame))[1]


def fine_grained():
    model = cv2.saliency.StaticSaliencyFineGrained_create()
    return lambda frame, *_: model.computeSaliency(_grey(frame))[1]


def mog2():
    model = cv2.createBackgroundSubtractorMOG2()
    return lambda frame, *_: model.apply(frame)


def bin_wang():
    models = {}

    def step(frame, *_):
        if frame.shape not in models:
            models[frame.shape] = cv2.saliency.MotionSaliencyBinWangApr2014_create()
            models[frame.shape].setImagesize(*frame.shape[1::-1])
            models[frame.shape].init()
        return models[frame.shape].computeSaliency(_grey(frame))[1]

    return step
