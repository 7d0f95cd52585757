uniform mat4 modelMatrix, modelViewMatrix, projectionMatrix;

#ifdef MODEL
#include "lib/mesh.glsl"
uniform vec3 uSize;
out vec3 vPaint;
#else
in vec3 position, normal;
#endif
out vec3 vPoint, vNormal, vLocal, vLocalNormal;

void main() {
#ifdef MODEL
    Vertex v = readVertex(1 + gl_VertexID);
    vec3 position = v.position * uSize, normal = v.normal;
    vPaint = v.color;
#endif
    vLocal = position;
    vLocalNormal = normal;
    vPoint = (modelMatrix * vec4(position, 1.0)).xyz;
    vNormal = mat3(modelMatrix) * normal;
    gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0));
}
