// An ordinary three.js scene, which knows nothing of Mote.
import * as THREE from "three";

const WIDTH = 18;

/** `boxes` are the walls, each with a `size` and a `position`. */
export function createArena(boxes) {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  const camera = new THREE.PerspectiveCamera(42);
  camera.position.set(0, 11, 17);
  camera.lookAt(0, -0.5, 0);
  const fit = () => {
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.zoom = Math.min(1, camera.aspect / 1.4);
    camera.updateProjectionMatrix();
  };
  fit();
  addEventListener("resize", fit);
  document.body.prepend(renderer.domElement);

  const block = (color, width, height, depth) =>
    new THREE.Mesh(new THREE.BoxGeometry(width, height, depth), new THREE.MeshLambertMaterial({ color }));
  const floor = block("#2a3050", WIDTH, 0.4, WIDTH).translateY(-0.2);
  const walls = boxes.map(({ size, position: [x, y, z] }) =>
    block("#66709c", ...size)
      .translateX(x)
      .translateY(y)
      .translateZ(z),
  );
  const grid = new THREE.GridHelper(WIDTH, 12, "#2c3354", "#2c3354").translateY(0.01);
  const moon = new THREE.DirectionalLight("#ffffff", 1.2);
  moon.position.set(-3, 6, 2);
  const scene = new THREE.Scene().add(floor, grid, moon, new THREE.AmbientLight("#9fb0ff", 0.6), ...walls);
  scene.background = new THREE.Color("#0b0d16");
  return { renderer, scene, camera };
}
