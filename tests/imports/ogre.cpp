// ogre FILE SYSTEM RUNS TICKS: runs a system in OGRE itself, and prints its living particles as x,y,z.
#include "tests/bench/engine/ogre.h"

#include <cstdlib>
#include <fstream>

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    auto *scene = startWithoutWindow();
    std::ifstream file(argv[1], std::ios::binary);
    Ogre::DataStreamPtr stream(new Ogre::FileStreamDataStream(argv[1], &file, false));
    Ogre::ParticleSystemManager::getSingleton().parseScript(stream, Ogre::RGN_DEFAULT);
    auto *original = Ogre::ParticleSystemManager::getSingleton().getTemplate(argv[2]);
    if (!original || original->getNumEmitters() == 0)
        std::_Exit(1);
    // Its image is not here, and colour is not compared.
    for (unsigned short i = original->getNumAffectors(); i-- > 0;)
        if (original->getAffector(i)->getType() == "ColourImage")
            original->removeAffector(i);
    for (int run = 0; run < atoi(argv[3]); run++) {
        auto *system = scene->createParticleSystem(std::to_string(run), argv[2]);
        system->setMaterialName("BaseWhite");
        scene->getRootSceneNode()->attachObject(system);
        system->setBoundsAutoUpdated(false);
        for (int tick = 0; tick < atoi(argv[4]); tick++)
            system->_update(1.0f / 60);
        for (auto *particle : system->_getActiveParticles())
            if (particle->mParticleType == Ogre::Particle::Visual)
                printf("%g,%g,%g\n", particle->mPosition.x, particle->mPosition.y, particle->mPosition.z);
    }
    fflush(stdout);
    // OGRE cannot shut down what it did not start itself.
    std::_Exit(0);
}
