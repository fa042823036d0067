// Prints, for each GLB file, the errors of Khronos's validator and the box that three.js finds.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import { Box3, Matrix4, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Node can't decode images.
const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));

function boxOf(scene) {
  const box = new Box3();
  scene.updateMatrixWorld();
  scene.traverse((object) => {
    const positions = object.geometry?.attributes.position;
    for (let copy = 0; positions && copy < (object.isInstancedMesh ? object.count : 1); copy++) {
      const matrix = new Matrix4();
      object.getMatrixAt?.(copy, matrix);
      matrix.premultiply(object.matrixWorld);
      for (let k = 0; k < positions.count; k++) {
        box.expandByPoint(new Vector3().fromBufferAttribute(positions, k).applyMatrix4(matrix));
      }
    }
  });
  return [box.min.toArray(), box.max.toArray()];
}

const found = {};
for (const file of process.argv.slice(2)) {
  const bytes = new Uint8Array(readFileSync(file));
  const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
  const { scene } = await loader.parseAsync(bytes.buffer, "");
  found[file] = { errors: issues.messages.filter((each) => each.severity === 0), box: boxOf(scene) };
}
process.stdout.write(JSON.stringify(found));
