// DetourCrowd on a level, as the peer of the benchmark's part `levels`.
//
// It reads the counts of vertices, triangles, walkers, untimed steps and timed steps, and then the vertices, the
// triangles, and each walker's start and goal. Y is up. It prints the seconds of the timed steps, and the metres walked.

#include <DetourCommon.h>
#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace {

constexpr float RADIUS = 0.2f, HEIGHT = 1.8f, CLIMB = 0.4f, SPEED = 1.34f, STEP = 0.1f;
constexpr float CELL = 0.2f, CELL_HEIGHT = 0.1f;

void require(bool holds, const char *what) {
  if (!holds) {
    std::cerr << what << " has failed\n";
    std::exit(1);
  }
}

template <typename T> std::vector<T> read(int count) {
  std::vector<T> values(count);
  for (T &value : values) std::cin >> value;
  require(bool(std::cin), "reading");
  return values;
}

// The process ends soon, so nothing is freed.
dtNavMesh *bake(const std::vector<float> &vertices, const std::vector<int> &triangles) {
  const int vertex_count = vertices.size() / 3, triangle_count = triangles.size() / 3;
  const int headroom = HEIGHT / CELL_HEIGHT, climb = CLIMB / CELL_HEIGHT + 0.5f;
  rcContext context(false);
  float least[3], most[3];
  int columns, rows;
  rcCalcBounds(vertices.data(), vertex_count, least, most);
  rcCalcGridSize(least, most, CELL, &columns, &rows);

  rcHeightfield &field = *rcAllocHeightfield();
  std::vector<unsigned char> areas(triangle_count);
  rcMarkWalkableTriangles(&context, 45, vertices.data(), vertex_count, triangles.data(), triangle_count, areas.data());
  require(rcCreateHeightfield(&context, field, columns, rows, least, most, CELL, CELL_HEIGHT) &&
              rcRasterizeTriangles(&context, vertices.data(), vertex_count, triangles.data(), areas.data(),
                                   triangle_count, field, climb),
          "rasterising");
  rcFilterLowHangingWalkableObstacles(&context, climb, field);
  rcFilterLedgeSpans(&context, headroom, climb, field);
  rcFilterWalkableLowHeightSpans(&context, headroom, field);

  rcCompactHeightfield &tops = *rcAllocCompactHeightfield();
  rcContourSet &contours = *rcAllocContourSet();
  rcPolyMesh &mesh = *rcAllocPolyMesh();
  rcPolyMeshDetail &detail = *rcAllocPolyMeshDetail();
  require(rcBuildCompactHeightfield(&context, headroom, climb, field, tops) && rcErodeWalkableArea(&context, 1, tops) &&
              rcBuildDistanceField(&context, tops) && rcBuildRegions(&context, tops, 0, 64, 400) &&
              rcBuildContours(&context, tops, 1.3f, 60, contours) && rcBuildPolyMesh(&context, contours, 6, mesh) &&
              rcBuildPolyMeshDetail(&context, mesh, tops, 6 * CELL, CELL_HEIGHT, detail),
          "baking");
  std::fill_n(mesh.flags, mesh.npolys, 1);

  dtNavMeshCreateParams tile{};
  tile.verts = mesh.verts, tile.vertCount = mesh.nverts, tile.nvp = mesh.nvp;
  tile.polys = mesh.polys, tile.polyCount = mesh.npolys, tile.polyAreas = mesh.areas, tile.polyFlags = mesh.flags;
  tile.detailMeshes = detail.meshes, tile.detailVerts = detail.verts, tile.detailVertsCount = detail.nverts;
  tile.detailTris = detail.tris, tile.detailTriCount = detail.ntris;
  tile.walkableHeight = HEIGHT, tile.walkableRadius = RADIUS, tile.walkableClimb = CLIMB;
  tile.cs = CELL, tile.ch = CELL_HEIGHT, tile.buildBvTree = true;
  dtVcopy(tile.bmin, mesh.bmin);
  dtVcopy(tile.bmax, mesh.bmax);
  unsigned char *data = nullptr;
  int size = 0;
  dtNavMesh *navmesh = dtAllocNavMesh();
  require(dtCreateNavMeshData(&tile, &data, &size) && dtStatusSucceed(navmesh->init(data, size, 0)), "the navmesh");
  return navmesh;
}

} // namespace

int main() {
  const auto counts = read<int>(5);
  const auto vertices = read<float>(3 * counts[0]);
  const auto triangles = read<int>(3 * counts[1]);
  const int walkers = counts[2];
  const auto walks = read<float>(6 * walkers);

  dtCrowd &crowd = *dtAllocCrowd();
  require(crowd.init(walkers, RADIUS, bake(vertices, triangles)), "the crowd");
  dtCrowdAgentParams body{};
  body.radius = RADIUS, body.height = HEIGHT, body.maxSpeed = SPEED, body.maxAcceleration = 4;
  body.collisionQueryRange = 12 * RADIUS, body.pathOptimizationRange = 30 * RADIUS;
  body.updateFlags =
      DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
  const float reach[3] = {2, 2, 2};
  for (int walker = 0; walker < walkers; walker++) {
    dtPolyRef polygon = 0;
    float goal[3];
    crowd.getNavMeshQuery()->findNearestPoly(&walks[6 * walker + 3], reach, crowd.getFilter(0), &polygon, goal);
    require(crowd.requestMoveTarget(crowd.addAgent(&walks[6 * walker], &body), polygon, goal), "a walk");
  }

  for (int step = 0; step < counts[3]; step++) crowd.update(STEP, nullptr);
  std::chrono::duration<double> taken{0};
  double metres = 0;
  for (int step = 0; step < counts[4]; step++) {
    const auto began = std::chrono::steady_clock::now();
    crowd.update(STEP, nullptr);
    taken += std::chrono::steady_clock::now() - began;
    for (int walker = 0; walker < walkers; walker++) metres += STEP * dtVlen(crowd.getAgent(walker)->vel);
  }
  std::cout << taken.count() << ' ' << metres << '\n';
}
