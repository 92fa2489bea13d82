// Box2D's sensors. Objects are static or kinematic boxes, and each viewer is a dynamic body with a circular
// sensor, since a contact needs one dynamic body. Filter bits keep sensors from sensing each other. Bodies
// are moved by their velocities, which lets the broad phase predict, and continuous collision is off.

#include <box2d/box2d.h>

#include <utility>

#include "bench/measure.h"
#include "bench/tracker.h"

namespace vicinity::bench {
namespace {

constexpr uint16 kObjectBit = 1;
constexpr uint16 kSensorBit = 2;
constexpr auto kSeconds = static_cast<float>(ObjectScene::kTickSeconds);

b2Vec2 Flatten(const glm::dvec3& position) {
  return {static_cast<float>(position.x), static_cast<float>(position.z)};
}

class Box2dTracker final : public Tracker, private b2ContactListener {
 public:
  explicit Box2dTracker(const ObjectScene& scene) : scene_(scene) {
    world_.SetContactListener(this);
    world_.SetContinuousPhysics(false);
    world_.SetAutoClearForces(false);

    // Sensors first: Box2D looks for a pair among the contacts of its later body, and an object has few.
    b2CircleShape circle;
    circle.m_radius = ObjectScene::kRadius - b2_polygonRadius;  // A polygon has a skin.
    b2FixtureDef sensor;
    sensor.shape = &circle;
    sensor.isSensor = true;
    sensor.filter.categoryBits = kSensorBit;
    sensor.filter.maskBits = kObjectBit;
    for (int viewer = 0; viewer < ObjectScene::kViewers; ++viewer)
      viewers_.push_back(AddBody(b2_dynamicBody, scene.ViewerAt(viewer, 0), sensor, viewer));

    b2PolygonShape box;
    box.SetAsBox(ObjectScene::kHalfExtent, ObjectScene::kHalfExtent);
    b2FixtureDef solid;
    solid.shape = &box;
    solid.filter.categoryBits = kObjectBit;
    solid.filter.maskBits = kSensorBit;
    for (int object = 0; object < ObjectScene::kObjects; ++object) {
      const bool moves = object < ObjectScene::kMoving;
      b2Body* body =
          AddBody(moves ? b2_kinematicBody : b2_staticBody, scene.ObjectAt(object, 0), solid, object);
      if (moves) moving_.push_back(body);
    }
  }

  // A step first updates the contacts and then moves the bodies, so the crossings are those of the last tick.
  double Step(const Tick& tick) override {
    const Clock::time_point start = Clock::now();
    for (size_t object = 0; object < moving_.size(); ++object) Steer(*moving_[object], tick.objects[object]);
    for (int viewer = 0; viewer < ObjectScene::kViewers; ++viewer) {
      if (scene_.Teleports(viewer, tick.number))
        viewers_[viewer]->SetTransform(Flatten(tick.viewers[viewer]), 0);
      Steer(*viewers_[viewer], tick.viewers[viewer]);
    }
    world_.Step(kSeconds, 1, 1);
    return MillisecondsSince(start);
  }

  std::vector<Crossing> TakeCrossings(bool last) override {
    if (last) world_.Step(0, 1, 1);
    std::vector<Crossing> taken = crossings_;
    crossings_.clear();
    return taken;
  }

 private:
  b2Body* AddBody(b2BodyType type, const glm::dvec3& position, b2FixtureDef fixture, int number) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = Flatten(position);
    definition.fixedRotation = true;
    b2Body* body = world_.CreateBody(&definition);
    fixture.userData.pointer = number;
    body->CreateFixture(&fixture);
    return body;
  }

  static void Steer(b2Body& body, const glm::dvec3& target) {
    body.SetLinearVelocity((1 / kSeconds) * (Flatten(target) - body.GetPosition()));
  }

  void BeginContact(b2Contact* contact) override { Note(*contact, true); }
  void EndContact(b2Contact* contact) override { Note(*contact, false); }
  void Note(b2Contact& contact, bool enters) {
    b2Fixture* sensor = contact.GetFixtureA();
    b2Fixture* object = contact.GetFixtureB();
    if (!sensor->IsSensor()) std::swap(sensor, object);
    crossings_.push_back({static_cast<int>(sensor->GetUserData().pointer),
                          static_cast<int>(object->GetUserData().pointer), enters});
  }

  const ObjectScene& scene_;
  std::vector<Crossing> crossings_;
  b2World world_{b2Vec2(0, 0)};
  std::vector<b2Body*> moving_;
  std::vector<b2Body*> viewers_;
};

}  // namespace

std::unique_ptr<Tracker> MakeBox2dTracker(const ObjectScene& scene) {
  return std::make_unique<Box2dTracker>(scene);
}

}  // namespace vicinity::bench
