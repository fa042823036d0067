"""A textbook rasterizer, with a switch for each of the classic faults."""

import numpy as np

import p3d


def scan(view, *, depth=True, sort=False, clip=True, affine=False):
    width, height = view.rect.width, view.rect.height
    pixels, nearest = np.zeros((height, width, 4)), np.ones((height, width))
    if view.background.color is not None:
        pixels[:] = *view.background.color, 255
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    centres = np.stack([2 * x - 1, 1 - 2 * y, np.ones_like(x)], axis=-1)
    faces = list(_faces(view))
    if sort:
        faces.sort(key=lambda face: -face[0][:, 2].mean())
    for corners, color, texture in faces:
        polygon = _clipped(corners) if clip else corners
        for k in range(2, len(polygon)):
            triangle = polygon[[0, k - 1, k]]
            w = triangle[:, 3]
            flat = np.column_stack([triangle[:, :2] / w[:, None], np.ones(3)])
            if abs(np.linalg.det(flat)) < 1e-12:
                continue
            weights = centres @ np.linalg.inv(flat)
            z = weights @ (triangle[:, 2] / w)
            seen = (weights >= -1e-12).all(axis=-1) & ((z < nearest) | (not depth))
            shares = weights[seen] / (1 if affine else w)
            uvs = shares @ triangle[:, 4:] / shares.sum(axis=1, keepdims=True)
            pixels[seen, :3] = color * (1 if texture is None else _texels(texture, uvs))
            pixels[seen, 3], nearest[seen] = 255, z[seen]
    return pixels.clip(0, 255).round().astype(np.uint8)


def _faces(view):
    """For each face that shows: rows of (x, y, z, w, u, v) in clip space, its lit colour, and its texture."""
    for batch in view.batches:
        mesh, material = batch.mesh, batch.material
        for matrix, tint in zip(batch.matrices(), batch.instances.colors, strict=True):
            for face in batch.faces()[:, :: -1 if np.linalg.det(matrix[:, :3]) < 0 else 1]:
                a, b, c = world = mesh.positions[face] @ matrix[:, :3].T + matrix[:, 3]
                corners = np.column_stack([world, np.ones(3)]) @ (view.projection_matrix @ view.view_matrix).T
                side = 1 if np.linalg.det(corners[:, [0, 1, 3]]) > 0 else -1
                if side < 0 and view.rendering.backface_culling and not material.two_sided:
                    continue
                color = 255 * tint[:3] * (1 if mesh.colors is None else mesh.colors[face, :3].mean(axis=0))
                if view.rendering.shading != p3d.Shading.NO_LIGHTING and not material.glow:
                    normal = p3d.Vec3(*side * np.cross(b - a, c - a)).normalized()
                    light = sum(np.multiply(s.color, max(0, normal.dot(s.direction))) for s in view.lights)
                    color = color * (material.ambient * np.array(view.ambient) + material.diffuse * light)
                uvs = np.zeros((3, 2)) if mesh.uvs is None else mesh.uvs[face]
                yield np.hstack([corners, uvs]), color, batch.texture


def _clipped(corners):
    kept = []
    for a, b in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        s, t = a[2] + a[3], b[2] + b[3]
        if s >= 0:
            kept.append(a)
        if s * t < 0:
            kept.append(a + (b - a) * s / (s - t))
    return np.array(kept)


def _texels(texture, uvs):
    image = texture.bitmap.pixels
    sides = np.array(image.shape[1::-1])
    at = np.floor(uvs * sides).astype(int)
    x, y = (at % sides if texture.repeat else at.clip(0, sides - 1)).T
    return image[y, x, :3] / 255
