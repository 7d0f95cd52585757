// An ordinary three.js scene, which knows nothing of Mote.
import * as THREE from "three";

export const HALF_WIDTH = 9;
const WALLS = [
  [-4, 1, 4, 0.6],
  [4, -2, 4, 0.6],
  [0, -4.5, 0.6, 3],
  [4.5, 4, 0.6, 3],
];

export function createArena() {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  const camera = new THREE.PerspectiveCamera(42);
  camera.position.set(0, 11, 17);
  camera.lookAt(0, -0.5, 0);
  const fit = () => {
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  fit();
  addEventListener("resize", fit);
  document.body.prepend(renderer.domElement);

  const block = (color, width, height, depth) =>
    new THREE.Mesh(new THREE.BoxGeometry(width, height, depth), new THREE.MeshLambertMaterial({ color }));
  const floor = block("#2a3050", 2 * HALF_WIDTH, 0.4, 2 * HALF_WIDTH).translateY(-0.2);
  const walls = WALLS.map(([x, z, width, depth]) =>
    block("#66709c", width, 2, depth).translateX(x).translateY(1).translateZ(z),
  );
  const grid = new THREE.GridHelper(2 * HALF_WIDTH, 12, "#2c3354", "#2c3354").translateY(0.01);
  const moon = new THREE.DirectionalLight("#ffffff", 1.2);
  moon.position.set(-3, 6, 2);
  const scene = new THREE.Scene().add(floor, grid, moon, new THREE.AmbientLight("#9fb0ff", 0.6), ...walls);
  scene.background = new THREE.Color("#0b0d16");
  return { renderer, scene, camera, solids: [floor, ...walls] };
}
