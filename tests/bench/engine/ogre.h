#pragma once

#include <Ogre.h>
#include <OgreDefaultHardwareBufferManager.h>

// What opening a window would otherwise set up.
inline Ogre::SceneManager *startWithoutWindow() {
    (new Ogre::LogManager)->createLog("", true, false, true);
    auto *root = new Ogre::Root("", "", "");
    new Ogre::DefaultHardwareBufferManager;
    root->loadPlugin(PLUGIN_DIRECTORY "/Plugin_ParticleFX");
    auto &materials = Ogre::MaterialManager::getSingleton();
    materials.initialise();
    for (bool lit : {true, false})
        materials.getDefaultMaterial(lit)->removeAllTechniques();
    new Ogre::ControllerManager;
    Ogre::ParticleSystemManager::getSingleton()._initialise();
    return root->createSceneManager();
}
