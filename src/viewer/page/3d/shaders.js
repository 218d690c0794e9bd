// The programs that draw figures, vehicles and the set. All are lit by the sky and by a sun that casts shadows.

import { TABLE_WIDTH } from "./gl.js";

const COMMON = `
uniform mat4 toScreen;
out vec3 world, normal, colour;
out vec2 uv;

vec4 lookUp(highp sampler2D table, int texel) {
  return texelFetch(table, ivec2(texel % ${TABLE_WIDTH}, texel / ${TABLE_WIDTH}), 0);
}

vec3 linearOf(int tint) {
  return pow(vec3(tint & 255, (tint >> 8) & 255, tint >> 16) / 255.0, vec3(2.2));
}

vec3 rotate(vec4 turn, vec3 point) {
  return point + 2.0 * cross(turn.xyz, cross(turn.xyz, point) + turn.w * point);
}`;

export const FIGURE_VERTEX = `${COMMON}
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 normalAndMaterial;
layout(location = 2) in vec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 4) in vec2 coordinates;
// The position and the yaw; and the scale, the first texel of the pose, that of the outfit, and a tint or -1.
layout(location = 5) in vec4 placement;
layout(location = 6) in vec4 person;
uniform highp sampler2D poses, palette;
uniform float tintedMaterials;

void main() {
  vec3 point = vec3(0), outward = vec3(0);
  float sum = 0.0;
  for (int slot = 0; slot < 4; slot++) {
    if (weights[slot] == 0.0) continue;
    int texel = int(person.y) + 2 * int(joints[slot]);
    vec4 turn = lookUp(poses, texel);
    point += weights[slot] * (rotate(turn, position) + lookUp(poses, texel + 1).xyz);
    outward += weights[slot] * rotate(turn, normalAndMaterial.xyz);
    sum += weights[slot];
  }
  vec4 yaw = vec4(0, sin(placement.w / 2.0), 0, cos(placement.w / 2.0));
  world = placement.xyz + rotate(yaw, point * person.x / sum);
  normal = rotate(yaw, normalize(outward));
  colour = lookUp(palette, int(person.z + normalAndMaterial.w)).rgb;
  int tint = int(person.w);
  if (tint >= 0 && normalAndMaterial.w < tintedMaterials)
    colour = linearOf(tint);
  uv = coordinates;
  gl_Position = toScreen * vec4(world, 1);
}`;

export const SET_VERTEX = `${COMMON}
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 direction;
// The colour, and the slot of the placement.
layout(location = 2) in vec4 paint;
uniform highp sampler2D placements;
// Everything is cut off at that height. A slot that is not negative takes the place of each vertex's own.
uniform float cut, slot;

void main() {
  int texel = 2 * int(slot < 0.0 ? paint.w : slot);
  vec4 turn = lookUp(placements, texel), atAndShown = lookUp(placements, texel + 1);
  world = atAndShown.xyz + rotate(turn, position) * atAndShown.w;
  world.y = min(world.y, cut);
  normal = rotate(turn, direction.xyz);
  colour = paint.rgb;
  uv = vec2(0);
  gl_Position = toScreen * vec4(world, 1);
}`;

export const VEHICLE_VERTEX = `${COMMON}
layout(location = 0) in vec3 position;
// The colour, and 1 where the instance's own takes its place.
layout(location = 2) in vec4 paint;
uniform highp sampler2D instances;
uniform float first;

void main() {
  int texel = 3 * (int(first) + gl_InstanceID);
  vec4 atAndTint = lookUp(instances, texel + 1);
  world = atAndTint.xyz + rotate(lookUp(instances, texel), position * lookUp(instances, texel + 2).xyz);
  normal = vec3(0);
  colour = paint.w > 0.0 ? linearOf(int(atAndTint.w)) : paint.rgb;
  uv = vec2(0);
  gl_Position = toScreen * vec4(world, 1);
}`;

export const LIT_FRAGMENT = `
in vec3 world, normal, colour;
in vec2 uv;
uniform vec3 eye, sun, haze;
uniform mat4 toSun;
uniform highp sampler2DShadow shadows;
uniform sampler2D image;
// The metres that a texel of the shadows covers, and those at which the haze hides two thirds.
uniform float shadowTexel, visibility, hasImage, isCutOut, hasTiles;
out vec4 pixel;

float sunlight(vec3 point) {
  vec3 at = (toSun * vec4(point, 1)).xyz;
  float lit = 0.0;
  for (int corner = 0; corner < 4; corner++) {
    vec2 aside = (vec2(corner & 1, corner >> 1) - 0.5) * 1.4 / vec2(textureSize(shadows, 0));
    lit += texture(shadows, at / 2.0 + 0.5 + vec3(aside, 0)) / 4.0;
  }
  return mix(lit, 1.0, smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y))));
}

void main() {
  vec3 face = normalize(cross(dFdx(world), dFdy(world)));
  vec3 outward = dot(normal, normal) == 0.0 ? face : normalize(normal) * (dot(normal, face) < -0.5 * length(normal) ? -1.0 : 1.0);
  vec4 texel = mix(vec4(1), texture(image, uv), hasImage);
  vec2 width = fwidth(world.xz), joint = abs(fract(world.xz - 0.5) - 0.5);
  if (isCutOut > 0.0 && texel.a < 0.5) discard;
  vec2 line = (1.0 - smoothstep(vec2(0), width + 0.008, joint)) * 0.008 / (width / 4.0 + 0.008);
  vec3 surface = colour * texel.rgb * (1.0 - 0.14 * hasTiles * step(0.7, face.y) * max(line.x, line.y));

  float facing = max(dot(outward, sun), 0.0) * sunlight(world + (outward * 1.5 + sun) * shadowTexel);
  vec3 sky = mix(vec3(0.3, 0.27, 0.24), vec3(0.44, 0.48, 0.56), outward.y / 2.0 + 0.5);
  float fill = 0.16 * max(dot(outward, normalize(eye - world)), 0.0);
  vec3 lit = pow(surface * (sky + fill + facing * vec3(0.74, 0.68, 0.58)), vec3(1.0 / 2.2));
  pixel = vec4(mix(haze, lit, exp(-pow(distance(eye, world) / visibility, 2.0))), 1);
}`;

export const SHADOW_FRAGMENT = "void main() {}";
