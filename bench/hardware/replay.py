"""`python replay.py <folder>` runs what record.js recorded on OpenGL ES through EGL, with no browser or package.

Each readback must give the recorded bits, which record.js had checked against the CPU. The times are those of
the GL calls until the GPU has finished, and leave out the page's JavaScript.
"""

import base64
import ctypes as c
import gzip
import json
import re
import statistics
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

egl, gles = c.CDLL("libEGL.so.1"), c.CDLL("libGLESv2.so.2")
FRAMEBUFFER, RENDERBUFFER, WIDTH, HEIGHT = 0x8D40, 0x8D41, 800, 500
TAKE_FLOATS = r".+[\dr]f|clearColor|clearDepth|blendColor|depthRange|lineWidth|polygonOffset"
for function in (egl.eglGetProcAddress, egl.eglCreateContext, gles.glMapBufferRange):
    function.restype = c.c_void_p
gles.glGetString.restype = c.c_char_p


def new_context():
    def extension(name, result, *args):
        return c.CFUNCTYPE(result, *args)(egl.eglGetProcAddress(name))

    device, count, config = c.c_void_p(), c.c_int(), c.c_void_p()
    extension(b"eglQueryDevicesEXT", c.c_int, c.c_int, c.c_void_p, c.c_void_p)(1, c.byref(device), c.byref(count))
    display_of = extension(b"eglGetPlatformDisplayEXT", c.c_void_p, c.c_int, c.c_void_p, c.c_void_p)
    display = c.c_void_p(display_of(0x313F, device, None))
    egl.eglInitialize(display, None, None)
    es3_offscreen, version_3 = (c.c_int * 5)(0x3040, 0x40, 0x3033, 1, 0x3038), (c.c_int * 3)(0x3098, 3, 0x3038)
    egl.eglChooseConfig(display, es3_offscreen, c.byref(config), 1, c.byref(count))
    if not egl.eglMakeCurrent(display, None, None, c.c_void_p(egl.eglCreateContext(display, config, None, version_3))):
        sys.exit("EGL gave no OpenGL ES 3 context.")


def generate(kind):
    name = c.c_uint()
    getattr(gles, f"glGen{kind}s")(1, c.byref(name))
    return name.value


def new_canvas():
    canvas = generate("Framebuffer")
    gles.glBindFramebuffer(FRAMEBUFFER, canvas)
    for storage, attachment in ((0x8058, 0x8CE0), (0x88F0, 0x821A)):  # Colour, then depth and stencil.
        gles.glBindRenderbuffer(RENDERBUFFER, buffer := generate("Renderbuffer"))
        gles.glRenderbufferStorage(RENDERBUFFER, storage, WIDTH, HEIGHT)
        gles.glFramebufferRenderbuffer(FRAMEBUFFER, attachment, RENDERBUFFER, buffer)
    gles.glViewport(0, 0, WIDTH, HEIGHT)
    return canvas


class Replay:
    """Its public methods are the calls whose form in OpenGL ES is not the same as in WebGL."""

    def __init__(self, recording):
        self.blobs = {key: base64.b64decode(text) for key, text in recording["blobs"].items()}
        self.keys, self.objects, self.times, self.timing = recording["keys"], {}, defaultdict(list), None
        self.same, self.different, self.covered = 0, 0, []
        self.canvas = new_canvas()

    def _decode(self, arg):
        if isinstance(arg, dict):
            return self.objects[arg["id"]] if "id" in arg else self.blobs[self.keys[arg["blob"]]]
        return arg.encode() if isinstance(arg, str) else arg

    def _function(self, name):
        special = getattr(self, re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name), None)
        if special:
            return special
        if kind := re.fullmatch("(create|delete)(?!Shader|Program)(.+)", name):
            delete = getattr(gles, f"glDelete{kind[2]}s")
            return partial(generate, kind[2]) if kind[1] == "create" else lambda it: delete(1, c.byref(c.c_uint(it)))
        function = getattr(gles, f"gl{name[0].upper()}{name[1:]}{'f' * (name in ('clearDepth', 'depthRange'))}")
        if vector := re.fullmatch(r"uniform(\d)u?[if]v|(clearBuffer|vertexAttribI?\d)u?[if]v", name):
            return partial(self._with_array, function, int(vector[1] or 0), name.endswith("fv"))
        if re.fullmatch(TAKE_FLOATS, name):
            whole = 2 if "Parameter" in name else name.startswith(("uniform", "vertex"))
            return lambda *args: function(*args[:whole], *map(c.c_float, args[whole:]))
        return lambda *args: function(*(int(arg) if isinstance(arg, float) else arg for arg in args))

    def _with_array(self, function, size, floats, *args):
        *args, values = args
        if isinstance(values, list):
            values = bytes(((c.c_float if floats else c.c_uint) * len(values))(*values))
        function(*args, *([len(values) // 4 // size] if size else []), values)

    def run(self, calls):
        functions = {name: self._function(name) for name in {call[0] for call in calls}}
        for name, args, *result in calls:
            if name.startswith("uniform") and args[0] is None:
                continue
            made = functions[name](*map(self._decode, args))
            if result and isinstance(result[0], dict):
                self.objects[result[0]["id"]] = made
        if error := gles.glGetError():
            sys.exit(f"OpenGL error {error:#x}")

    def watch(self, name):
        gles.glFinish()
        if self.timing:
            self.times[self.timing].append((time.perf_counter() - self.began) * 1000)
        self.timing, self.began = name, time.perf_counter()

    def shader_source(self, shader, source):
        gles.glShaderSource(shader, 1, c.byref(c.c_char_p(source)), None)

    def link_program(self, program):
        gles.glLinkProgram(program)
        gles.glGetProgramiv(program, 0x8B82, c.byref(linked := c.c_int()))
        if not linked.value:
            gles.glGetProgramInfoLog(program, 2000, None, log := c.create_string_buffer(2000))
            sys.exit(log.value.decode())

    def uniform_block_binding(self, program, name, place):
        if (index := gles.glGetUniformBlockIndex(program, name)) >= 0:
            gles.glUniformBlockBinding(program, index, place)

    def bind_framebuffer(self, target, framebuffer):
        gles.glBindFramebuffer(target, framebuffer or self.canvas)

    def draw_buffers(self, buffers):
        gles.glDrawBuffers(len(buffers), (c.c_uint * len(buffers))(*(0x8CE0 if b == 0x405 else b for b in buffers)))

    def pixel_storei(self, setting, value):
        if setting < 0x9240:  # The others are WebGL's own.
            gles.glPixelStorei(setting, value)

    def buffer_data(self, target, data, usage):
        data = bytes(data)
        gles.glBufferData(target, len(data), data, usage)

    def buffer_sub_data(self, target, offset, data):
        gles.glBufferSubData(target, offset, len(data), data)

    def tex_sub_image2_d(self, *args):
        gles.glTexSubImage2D(*args[:9])

    def read_pixels(self, *args):
        if not isinstance(args[6], bytes):
            return gles.glReadPixels(*args[:6], c.c_void_p(args[6]))
        gles.glReadPixels(*args[:6], pixels := c.create_string_buffer(len(args[6])))
        return self.covered.append(sum(alpha > 50 for alpha in pixels.raw[3::4]))

    def get_buffer_sub_data(self, target, offset, expected):
        same = c.string_at(gles.glMapBufferRange(target, offset, len(expected), 1), len(expected)) == expected
        gles.glUnmapBuffer(target)
        self.same, self.different = self.same + same, self.different + (not same)


failed = False
for path in sorted(Path(sys.argv[1]).glob("*.json.gz")):
    new_context()
    recording = json.loads(gzip.decompress(path.read_bytes()))
    replay = Replay(recording)
    replay.run(recording["calls"])
    failed |= replay.different > 0
    print(f"{path.name} on {gles.glGetString(0x1F01).decode()}, {gles.glGetString(0x1F02).decode()}")
    print(f"  {replay.same} readbacks the same, {replay.different} different; pixels covered: {replay.covered}")
    for name, times in replay.times.items():
        print(f"  {name.decode()}: {statistics.median(times[1:]):.3f} ms")
sys.exit(failed)
