uniform mat4 modelMatrix, modelViewMatrix, projectionMatrix;

in vec3 position, normal;
out vec3 vPoint, vNormal, vLocal, vLocalNormal;

void main() {
    vLocal = position;
    vLocalNormal = normal;
    vPoint = (modelMatrix * vec4(position, 1.0)).xyz;
    vNormal = mat3(modelMatrix) * normal;
    gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0));
}
