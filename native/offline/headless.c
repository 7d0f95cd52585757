#include "native/offline/headless.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stddef.h>

#define MOST_DEVICES 32

static bool open_on(EGLDeviceEXT device) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(display, NULL, NULL))
        return false;
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return true;
    eglTerminate(display);
    return false;
}

bool mote_headless_open(mote_error *error) {
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (query && query(MOST_DEVICES, devices, &count))
        for (EGLint i = 0; i < count; i++)
            if (open_on(devices[i]))
                return true;
    return mote_fail(error, MOTE_NOT_FOUND, NULL,
                     "no EGL driver offers OpenGL ES 3.0; Mesa's software driver (libgl1-mesa-dri) is enough");
}

void mote_headless_close(void) {
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext context = eglGetCurrentContext();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglTerminate(display);
}
