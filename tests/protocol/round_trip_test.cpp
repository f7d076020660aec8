#include <algorithm>
#include <random>

#include "protocol/replies.hpp"
#include "protocol/wire.hpp"
#include "tests/protocol/printing.hpp"

namespace cued::test {

namespace {

using protocol::Kind;

// Fills any message with random values, by its shape.
class Filler {
public:
    protocol::Message make(const protocol::Shape& shape) {
        std::shared_ptr<void> body = shape.make();
        object(shape, body.get());
        return {shape, std::move(body)};
    }

private:
    void object(const protocol::Shape& shape, void* out) {
        for (const protocol::Field& field : shape.fields) {
            if (field.isRequired || random_() % 3 == 0) value(field, *field.type, field.in(out));
        }
    }

    double number(const protocol::Field& field) {
        const double low = std::max(field.low, -1000.0);
        return std::uniform_real_distribution<double>{low, std::min(field.high, low + 2000)}(random_);
    }

    template <class T>
    static void put(void* out, T value) {
        *static_cast<T*>(out) = std::move(value);
    }

    void value(const protocol::Field& field, const protocol::Type& type, void* out) {
        static const char* const words[] = {"a", "pi\u00e8ce \u97f3", "\"\\/", "\n\t\x1b[0m", "\U0001F50A"};
        switch (type.kind) {
            case Kind::boolean:
                return put<std::uint8_t>(out, random_() % 2);
            case Kind::integer:
                return put(out, static_cast<std::int64_t>(number(field)));
            case Kind::number:
                return put(out, number(field));
            case Kind::text:
                return put<std::string>(out, words[random_() % std::size(words)]);
            case Kind::choice:
                return put<std::uint8_t>(out, random_() % type.choices().size());
            case Kind::bytes:
                return put(out, protocol::Bytes{std::string(random_() % 18, '\xfe')});
            case Kind::point:
                return put(out,
                           random_() % 2 == 0 ? Point{number({}), 1e-300} : Point{0.1, number({}), 1e12});
            case Kind::interval:
                return put(out, Interval{number({})});
            case Kind::easing:
                return put(out, random_() % 2 == 0 ? Easing{Ease::outBounce} : Easing{{0, number({}), 1}});
            case Kind::object:
                return object(type.shape(), out);
            case Kind::optional:
                return value(field, *type.element, type.add(out, {}));
            case Kind::list:
            case Kind::map:
                for (auto i = random_() % 4; i > 0; --i)
                    value(field, *type.element, type.add(out, std::to_string(i)));
                return;
            case Kind::requests:
                return;
        }
    }

    std::mt19937 random_{1};
};

bool sameFields(protocol::View a, protocol::View b) {
    return a.shape == b.shape && std::ranges::all_of(a.shape->fields, [&](const protocol::Field& field) {
               return field.type->kind == Kind::requests ||
                      protocol::equal(*field.type, field.in(a.data), field.in(b.data));
           });
}

std::optional<ErrorCode> faultOf(protocol::View message) {
    try {
        protocol::validate(message);
        return std::nullopt;
    } catch (const Error& error) {
        return error.code();
    }
}

}  // namespace

TEST_CASE("every op reads back as it was written, or is refused as its struct is") {
    Filler filler;
    protocol::Document document;
    for (const protocol::Shape* shape : protocol::allOps()) {
        int valid = 0;
        for (int i = 0; i < 150; ++i) {
            const protocol::Message message = filler.make(*shape);
            std::string line;
            protocol::writeRequest(line, message, "12");
            CAPTURE(line);
            const protocol::Request request = protocol::readRequest(document, line);
            CHECK(request.id == "12");
            CHECK(line.find('\n') == std::string::npos);
            const auto fault = faultOf(message);
            CHECK(fault.has_value() == (request.body.as<protocol::Invalid>() != nullptr));
            if (fault) continue;
            CHECK(sameFields(request.body, message));
            ++valid;
        }
        CHECK_MESSAGE(valid > 0, shape->name);
    }
}

TEST_CASE("every event reads back as it was written") {
    Filler filler;
    protocol::Document document;
    for (const protocol::Shape* shape : protocol::eventShapes()) {
        for (int i = 0; i < 30; ++i) {
            const protocol::Message event = filler.make(*shape);
            std::string line;
            protocol::writeEvent(line, event);
            CHECK_MESSAGE(sameFields(protocol::readEvent(document.parse(line)).value(), event), line);
        }
    }
}

TEST_CASE("a newer daemon's fields and events are passed over") {
    protocol::Document document;
    const auto event =
        protocol::readEvent(document.parse(lineJson("event", "cue:stopped cue:a t:1 colour:red")));
    CHECK(event.value().as<CueStopped>()->cue == "a");
    CHECK_FALSE(protocol::readEvent(document.parse(lineJson("event", "cue:teleported"))));
}

TEST_CASE("lines have the documented form, and leave out defaults") {
    std::string lines;
    protocol::writeRequest(
        lines, protocol::View::of(protocol::Play{.cue = "coin", .options = {.at = {3, 0, -1}}}), "1");
    protocol::writeEvent(lines, protocol::View::of(CuePlayed{"coin", 412.5, 0.2, {}}));
    protocol::writeReply(lines, "1");
    protocol::writeRefusal(lines, "", "play", {ErrorCode::unknownCue, "no"});
    CHECK(lines == R"({"op":"play","cue":"coin","at":[3,0,-1],"id":1})"
                   R"({"event":"cue:played","cue":"coin","t":412.5,"gain":0.2,"at":null})"
                   R"({"id":1,"ok":true})"
                   R"({"ok":false,"op":"play","error":{"code":"unknown-cue","message":"no"}})");
}

TEST_CASE("a batch, and a setting of null, survive being written again") {
    const std::string line =
        lineJson("op", "batch ops:[{op:sync id:a} {op:configure loopVirtualizationDelayMs:null}]");
    protocol::Document document;
    std::string again;
    protocol::writeRequest(again, protocol::readRequest(document, line).body);
    CHECK(again == line);
}

TEST_CASE("every field of every op says what it is for") {
    for (const protocol::Shape* op : protocol::allOps()) {
        CHECK(protocol::findOp(op->name) == op);
        for (const protocol::Field& field : op->fields)
            CHECK_MESSAGE(!field.help.empty(), op->name, ".", field.name);
    }
}

}  // namespace cued::test
