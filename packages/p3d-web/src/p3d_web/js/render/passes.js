// Drawing a list of batches.

import { cutterOf } from "./clipping.js";
import { useMarks } from "./marks.js";
import { edgeCorners, orderedCorners, uploadIndices, uploadInstances, uploadMesh } from "./meshes.js";
import { Programs } from "./programs.js";
import { select, Target } from "./targets.js";
import { isAtlas, makeFilter, uploadRadiance } from "./textures.js";
import { drawBlock, setMap, setPbrMaterial } from "./uniforms.js";

/** The `Mode` of p3d_gpu/variants.py. With `casting`, the pass draws a shadow map. */
export function modeOf({ environment, lights, first }, { casting, fragDepth, peeling }) {
  const { shading, kind, culling, fog, lightFlags } = environment;
  const shadows = lights.some((light) => light.maps.length);
  // A peel needs only alpha, so it is neither lit nor fogged.
  const look = peeling === "PEEL" ? { kind: "unlit" } : { kind, fog: Boolean(fog), lightFlags, shadows };
  const own = casting ? { kind: "depth" } : { ...look, culling, fragDepth, peeling };
  const mode = { shading, swivels: Boolean(first), ...own };
  return { ...mode, key: JSON.stringify(mode) };
}

function layoutOf({ mesh, material, outline }, mode) {
  // A mesh that is `shaded` has the normals of this mode already.
  const flat = !mesh.normals || (mode.shading === "FLAT" && !mesh.shaded) || Boolean(outline);
  return { flat, atlas: material.maps.some(({ texture }) => isAtlas(texture)), billboard: material.billboard };
}

const defined = (flags) => Object.keys(flags).filter((name) => flags[name]);

/** The flags that Python chose for the material and the lights, and those that only the page knows. */
function flagsOf({ material, instances, outline }, mode) {
  const flags = material.flags[mode.kind];
  const lit = flags.includes("LIT");
  const own = defined({
    INSTANCES: instances,
    SPREAD: instances?.rest,
    BILLBOARD: material.billboard && mode.swivels,
    EDGES: outline,
    BACKS: (lit || outline) && (material.twoSided || !mode.culling),
    SHADOWS: lit && mode.shadows,
    FOG: mode.fog,
    FRAG_DEPTH: mode.fragDepth,
    PEEL: mode.peeling === "PEEL",
    SLAB: mode.peeling === "SLAB",
  });
  return [...flags, ...(lit ? mode.lightFlags : []), ...own];
}

export class Passes {
  #gl;
  #held;
  #gpuTextureOf;
  #programs;
  #blocks = {};
  #plans = new WeakMap();
  #numbers = new Float32Array(GPU.layouts.Draw.size + GPU.layouts.PbrMaterial.size);
  #state = "";
  #roundsCoarsely;

  /** `gpuTextureOf` gives what the GPU holds for a texture. */
  constructor(gl, held, gpuTextureOf) {
    [this.#gl, this.#held, this.#gpuTextureOf, this.#programs] = [gl, held, gpuTextureOf, new Programs(gl)];
    const control = gl.getExtension("EXT_clip_control");
    control?.clipControlEXT(control.LOWER_LEFT_EXT, control.ZERO_TO_ONE_EXT);
    /** Whether clip space keeps z from -w to w. */
    this.signed = !control;
    this.#roundsCoarsely = gl.getParameter(gl.SUBPIXEL_BITS) < 8;
    for (const [name, binding] of Object.entries(GPU.blockBindings)) {
      this.#blocks[name] = gl.createBuffer();
      gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, this.#blocks[name]);
    }
    gl.enable(gl.SCISSOR_TEST);
    /** The polygon offset of one depth layer, in pixels. */
    this.layerSlope = GPU.depth.layerSubpixels / 2 ** this.#subpixelBits();
  }

  /**
   * Browsers report 4 on most drivers that have 8, so this draws two quads that miss a pixel's centre by 1/64, from
   * either side. A driver that snaps to sixteenths draws one of them.
   */
  #subpixelBits() {
    const [gl, pixel] = [this.#gl, new Uint8Array(4)];
    const target = new Target(gl, [1, 1], 0);
    select(gl, target.framebuffer, [0, 0, 1, 1]);
    for (const side of [-1, 1]) this.quad({ toX: [side, 0, side / 32], toY: [0, 2, -1], top: [1, 1, 1, 1] });
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    target.release();
    return pixel[0] ? 4 : 8;
  }

  setBlock(name, numbers) {
    const gl = this.#gl;
    gl.bindBuffer(gl.UNIFORM_BUFFER, this.#blocks[name]);
    // Orphans the old storage, so that nothing waits for the draws that still read it.
    gl.bufferData(gl.UNIFORM_BUFFER, 4 * GPU.layouts[name].size, gl.DYNAMIC_DRAW);
    gl.bufferSubData(gl.UNIFORM_BUFFER, 0, numbers);
  }

  /** `block` has the numbers of the uniform block `View`. */
  run(list, mode, block, eye) {
    const gl = this.#gl;
    const cut = this.#roundsCoarsely ? cutterOf(block, eye) : () => [];
    const isLoose = (batch) => this.#plan(batch, mode).loose;
    let next = 0;
    // Clearing has changed the depth mask.
    this.#state = "";
    this.setBlock("View", block);
    list.batches.forEach((batch, k) => {
      const count = list.counts?.[k];
      const order = count ? list.order.slice(next, next + count) : null;
      const pieces = cut(batch, order, this.#plan(batch, mode).layout.flat);
      const ordered = () => ({
        indices: this.#held.get(list, mode.shading, () => uploadIndices(gl, orderedCorners(list, isLoose))),
        corners: 3 * count,
        offset: 12 * next,
      });
      const skipped = pieces.map(({ number }) => number);
      this.#draw(batch, mode, eye, skipped, order && ordered);
      for (const piece of pieces) if (piece.batch.mesh.faces.length) this.#draw(piece.batch, mode, eye, []);
      next += count ?? 0;
    });
    gl.bindVertexArray(null);
  }

  /** Blend a parallelogram over the viewport. `toX` and `toY` take its shares, and a 1, to clip space. */
  quad({ toX, toY, top, bottom = top, texture, smooth = false, straight = false }) {
    const gl = this.#gl;
    const { program, at } = this.#programs.get("quad", defined({ TEXTURE: texture, STRAIGHT: straight }));
    gl.useProgram(program);
    if (texture) this.#useMap({ unit: 0, texture, smooth, repeat: false });
    this.#enter("blend", false, false, false);
    gl.uniform3fv(at.to_x, toX);
    gl.uniform3fv(at.to_y, toY);
    gl.uniform4fv(at.top, top);
    gl.uniform4fv(at.bottom, bottom);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  /** Fill the viewport with a panorama. */
  sky(radiance, { rays, gain, toneMap }) {
    const gl = this.#gl;
    const { program, at } = this.#programs.get("sky", []);
    gl.useProgram(program);
    this.useRadiance(0, radiance);
    this.#enter("opaque", false, false, false);
    gl.uniform3f(at.to_x, 2, 0, -1);
    gl.uniform3f(at.to_y, 0, 2, -1);
    gl.uniformMatrix3fv(at.rays, false, rays);
    gl.uniform1f(at.gain, gain);
    gl.uniform1f(at.tone_map, toneMap);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  useRadiance(unit, radiance) {
    const gl = this.#gl;
    const { texture } = this.#held.get(radiance, "", () => uploadRadiance(gl, radiance));
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.activeTexture(gl.TEXTURE0);
    gl.bindSampler(unit, null);
  }

  #plan(batch, mode) {
    if (!this.#plans.has(batch)) this.#plans.set(batch, new Map());
    const plans = this.#plans.get(batch);
    if (!plans.has(mode.key)) {
      const [layout, flags] = [layoutOf(batch, mode), flagsOf(batch, mode)];
      const needs = Object.values(layout);
      // An upload binds its texture to unit 0, so that unit's map comes last.
      const maps = mode.kind === "depth" && batch.material.blend === "opaque" ? [] : [...batch.material.maps].reverse();
      const blend = mode.kind === "depth" || mode.peeling === "PEEL" ? "opaque" : batch.material.blend;
      const layer = mode.kind === "depth" ? 0 : batch.material.layer;
      const size = flags.includes("PBR") ? this.#numbers.length : GPU.layouts.Draw.size;
      const plan = { blend, layer, layout, size, tag: needs.join(), loose: needs.some(Boolean), maps };
      plans.set(mode.key, { ...plan, ...this.#programs.get("surface", flags) });
    }
    return plans.get(mode.key);
  }

  /** All copies but those that are `skipped`. `ordered` gives the indices of a batch that has its own order. */
  #draw(batch, mode, eye, skipped, ordered) {
    const [gl, { mesh, marks, material, outline, instances }, plan] = [this.#gl, batch, this.#plan(batch, mode)];
    const shared = (name, make) => this.#held.get(mesh.rest, `${plan.tag} ${name}`, make);
    const geometry = marks
      ? useMarks(gl, this.#held, marks)
      : this.#held.get(mesh, plan.tag, () => uploadMesh(gl, mesh, plan.layout, shared));
    if (mesh.rest) this.#held.keep(mesh.rest);
    gl.bindVertexArray(geometry.vertexArray);
    gl.useProgram(plan.program);
    if (material.pbr) setPbrMaterial(material.pbr, this.#numbers);
    for (const map of plan.maps) this.#useMap(map);
    const edges = outline && this.#held.get(outline, "", () => uploadIndices(gl, edgeCorners(outline)));
    const vertices = marks ? marks.count * batch.markVertices : (edges || mesh.faces).length;
    const whole = { indices: edges || geometry.indices, corners: vertices, offset: 0 };
    const { indices, corners, offset } = ordered ? ordered() : whole;
    if (indices) gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, indices.buffer);
    const draw = (mirroring, copies) => {
      const mirrored = drawBlock(batch, mirroring, eye, this.#numbers);
      this.#enter(plan.blend, mode.culling && !material.twoSided, mirrored, true, plan.layer, Boolean(marks));
      gl.uniform4fv(plan.at.p3d_draw, this.#numbers, 0, plan.size);
      if (indices) gl.drawElementsInstanced(outline ? gl.LINES : gl.TRIANGLES, corners, indices.type, offset, copies);
      else gl.drawArraysInstanced(batch.markVertices === 1 ? gl.POINTS : gl.TRIANGLES, 0, corners, copies);
    };
    if (!instances) return skipped.length || draw(false, 1);
    const buffers = this.#held.get(instances, "", () => uploadInstances(gl, instances));
    const count = instances.rows.length / 12;
    // Copies that mirror face the other way, so they are drawn by themselves.
    const plain = count - instances.mirrored;
    const bounds = [...new Set([0, plain, count, ...skipped.flatMap((k) => [k, k + 1])])].sort((a, b) => a - b);
    bounds.slice(0, -1).forEach((first, k) => {
      if (!skipped.includes(first)) buffers.during(first, () => draw(first >= plain, bounds[k + 1] - first));
    });
  }

  #useMap({ unit, texture, smooth, repeat }) {
    const gl = this.#gl;
    const uploaded = this.#gpuTextureOf(texture);
    const whole = !isAtlas(texture);
    const kind = [smooth, whole && uploaded.map.last_level > 0, whole && repeat];
    if (unit) gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, uploaded.texture);
    if (unit) gl.activeTexture(gl.TEXTURE0);
    gl.bindSampler(unit, this.#held.get(this, kind.join(), () => makeFilter(gl, ...kind)).filter);
    setMap(unit, uploaded.map, repeat, this.#numbers);
  }

  #enter(blend, culling, mirrored, deep, layer = 0, marks = false) {
    const [gl, state] = [this.#gl, `${blend} ${culling} ${mirrored} ${deep} ${layer} ${marks}`];
    if (state === this.#state) return;
    this.#state = state;
    const mixes = blend === "blend" || blend === "add";
    const turn = (capability, on) => (on ? gl.enable(capability) : gl.disable(capability));
    turn(gl.DEPTH_TEST, deep);
    turn(gl.CULL_FACE, culling);
    turn(gl.BLEND, mixes);
    turn(gl.POLYGON_OFFSET_FILL, layer);
    if (layer) gl.polygonOffset(layer * this.layerSlope, 0);
    gl.blendFunc(gl.ONE, blend === "add" ? gl.ONE : gl.ONE_MINUS_SRC_ALPHA);
    // Drawing upside down is itself a mirroring.
    gl.frontFace(mirrored ? gl.CCW : gl.CW);
    gl.depthMask(!mixes);
    gl.depthFunc(marks ? gl.GEQUAL : gl.GREATER);
  }
}
