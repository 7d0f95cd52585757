/** The bundler gives shaders as text. */
declare module "*.glsl" {
  const source: string;
  export default source;
}
