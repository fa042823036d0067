// The module `p3d_magick` of magick_decoder.py. Once it is ready it never waits, as Python can't without JSPI.
// A site has it beside the files of the npm package @imagemagick/magick-wasm.

import {
  ColorProfile,
  ColorSpace,
  initializeImageMagick,
  MagickColors,
  MagickGeometry,
  MagickImage,
  MagickImageInfo,
  MagickReadSettings,
  // biome-ignore lint/correctness/noUnresolvedImports: the build puts it there
} from "./dist/index.js";

const response = fetch(new URL("dist/x86/magick.wasm", import.meta.url));
export const ready = response.then(async (each) =>
  initializeImageMagick(await each.arrayBuffer().then(WebAssembly.compile)),
);

const firstFrame = (format) => new MagickReadSettings({ frameIndex: 0, frameCount: 1, ...(format && { format }) });

/** The format and size of a file, or nothing if it is no image. */
export function identify(bytes) {
  // These two have no signature.
  const unmarked = bytes[0] === 0 && bytes[1] === 0 && bytes[2] === 1 ? "ICO" : "TGA";
  for (const guess of [undefined, unmarked]) {
    try {
      const { format, width, height } = MagickImageInfo.create(bytes, firstFrame(guess));
      return { format, width, height };
    } catch (error) {
      if (!guess && !/NoDecodeDelegate|no decode delegate|empty/i.test(error.message)) throw error;
    }
  }
}

/** RGBA. Given the profile of sRGB, it is converted to that and turned upright. */
export function decode(bytes, format, srgb) {
  const image = MagickImage.create();
  try {
    image.onWarning = ({ error }) => {
      if (/premature end/i.test(error.message)) throw error;
    };
    image.read(bytes, firstFrame(format));
    if (format.startsWith("GIF") || format === "WEBP") fillCanvas(image);
    // Which way up a TGA is stored is part of its format.
    if (srgb || format === "TGA") image.autoOrient();
    if (srgb) convert(image, new ColorProfile(srgb));
    if (image.colorSpace === ColorSpace.CMYK) image.colorSpace = ColorSpace.sRGB;
    const { width, height } = image;
    return { width, height, pixels: image.getPixels((all) => all.toByteArray(0, 0, width, height, "RGBA")) };
  } finally {
    image.dispose();
  }
}

/** The first frame of an animation may cover only a part of it. */
function fillCanvas(image) {
  const { x, y, width, height } = image.page;
  if (width <= image.width && height <= image.height) return;
  image.hasAlpha = true;
  image.extent(new MagickGeometry(-x, -y, width, height), MagickColors.Transparent);
}

/** As in pillow_image.py: a profile that is damaged, grey or one of the many of sRGB is ignored. */
function convert(image, srgb) {
  try {
    const own = image.getColorProfile();
    if (own && own.colorSpace !== ColorSpace.Gray && !own.description?.startsWith("sRGB")) {
      image.transformColorSpace(srgb);
    }
  } catch {}
}
