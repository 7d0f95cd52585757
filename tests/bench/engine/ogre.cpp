// The fountain in OGRE's ParticleFX, with no window and no drawing.
#include <Ogre.h>
#include <OgreParticleAffectorFactory.h>

#include <cmath>
#include <cstdlib>

#include "tests/bench/engine/ogre.h"
#include "tests/bench/engine/rounds.h"

namespace {

constexpr float tickSeconds = 1.0f / 60;
constexpr int roundTicks = 16;

// ParticleFX has no drag of its own.
struct Drag : Ogre::ParticleAffector {
    explicit Drag(Ogre::ParticleSystem *system) : ParticleAffector(system) {
        mType = "Drag";
    }
    void _affectParticles(Ogre::ParticleSystem *system, Ogre::Real seconds) override {
        const float keep = std::exp(-0.1f * seconds);
        for (auto *particle : system->_getActiveParticles())
            particle->mDirection *= keep;
    }
};

struct DragFactory : Ogre::ParticleAffectorFactory {
    Ogre::String getName() const override {
        return "Drag";
    }
    Ogre::ParticleAffector *createAffector(Ogre::ParticleSystem *system) override {
        mAffectors.push_back(new Drag(system));
        return mAffectors.back();
    }
};

Ogre::ParticleSystem *createFountain(Ogre::SceneManager *scene) {
    Ogre::ParticleSystemManager::getSingleton().addAffectorFactory(new DragFactory);
    auto *system = scene->createParticleSystem("fountain", 110000);
    scene->getRootSceneNode()->attachObject(system);
    system->setDefaultDimensions(0.03f, 0.03f);
    system->setBounds({-20, -20, -20, 20, 20, 20});
    system->setBoundsAutoUpdated(false);

    auto *emitter = system->addEmitter("Point");
    emitter->setDirection(Ogre::Vector3::UNIT_Y);
    emitter->setAngle(Ogre::Degree(15));
    emitter->setEmissionRate(50000);
    emitter->setParticleVelocity(7, 9);
    emitter->setTimeToLive(1.5f, 2.5f);
    emitter->setColour(Ogre::ColourValue(0.81f, 0.91f, 1));

    system->addAffector("LinearForce")->setParameter("force_vector", "0 -9.81 0");
    system->addAffector("Drag");
    system->addAffector("Scaler")->setParameter("rate", "0.015");
    system->addAffector("ColourFader")->setParameterList({{"red", "-0.31"}, {"green", "-0.24"}, {"alpha", "-0.5"}});
    return system;
}

} // namespace

int main() {
    auto *fountain = createFountain(startWithoutWindow());
    for (int i = 0; i < WARM_UP_TICKS; i++)
        fountain->_update(tickSeconds);
    while (another_round()) {
        double elapsed = 0, particles = 0;
        for (int i = 0; i < roundTicks; i++) {
            const double start = thread_nanoseconds();
            fountain->_update(tickSeconds);
            elapsed += thread_nanoseconds() - start;
            particles += static_cast<double>(fountain->getNumParticles());
        }
        printf("{\"ns\": %g, \"live\": %g}\n", elapsed / particles, particles / roundTicks);
    }
    // OGRE cannot shut down what it did not start itself.
    std::_Exit(0);
}
