/** Decodes an image file the way up that its EXIF orientation says. */
import { takeOrientation, UPRIGHT } from "./exif.ts";

/** A 2D canvas premultiplies, which loses the colour of clear pixels. WebGL gives them back as they are. */
function readPixels(bitmap: ImageBitmap): ImageData {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) throw new Error("there is no WebGL 2 context to turn it with");
  const image = new ImageData(bitmap.width, bitmap.height);
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, image.width, image.height, gl.RGBA, gl.UNSIGNED_BYTE, image.data);
  const fault = gl.getError();
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  if (fault !== gl.NO_ERROR) throw new Error("it is too large for this device to turn");
  return image;
}

/** From 5 on, stored rows are upright columns. The mirrors are of the upright picture. */
function orient(stored: ImageData, orientation: number): ImageData {
  const transposes = orientation >= 5;
  const mirrorsX = [2, 3, 6, 7].includes(orientation);
  const mirrorsY = [3, 4, 7, 8].includes(orientation);
  const { width: columns, height: rows } = stored;
  const [across, down] = transposes ? [rows, columns] : [columns, rows];
  const upright = new ImageData(across, down);
  const [from, to] = [new Uint32Array(stored.data.buffer), new Uint32Array(upright.data.buffer)];
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const x = transposes ? row : column;
      const y = transposes ? column : row;
      to[(mirrorsY ? down - 1 - y : y) * across + (mirrorsX ? across - 1 - x : x)] = from[row * columns + column] ?? 0;
    }
  }
  return upright;
}

export async function decodeUpright(file: Blob, premultiplyAlpha: PremultiplyAlpha): Promise<ImageBitmap> {
  const { orientation, stored } = await takeOrientation(file);
  if (orientation === UPRIGHT) return createImageBitmap(stored, { premultiplyAlpha });
  const bitmap = await createImageBitmap(stored, { premultiplyAlpha: "none" });
  try {
    return await createImageBitmap(orient(readPixels(bitmap), orientation), { premultiplyAlpha });
  } finally {
    bitmap.close();
  }
}
